"""Turns rows into a batch for a model. NumPy does the work, so PyTorch is needed only for its tensors."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.rows import IGNORED

Rows = Sequence[Mapping[str, Any]]
Batch = dict[str, Any]

_MASK_DTYPES = {"np": ("float32", "float16"), "pt": ("float32", "float16", "bfloat16")}


def collate(
    rows: Rows,
    *,
    pad_id: int = 0,
    time_first: bool = False,
    attention: Literal["mask", "segments", "flat"] = "mask",
    tensors: Literal["np", "pt"] = "np",
    dtype: object = "float32",
) -> Batch:
    """Gives `input_ids`, `labels`, `position_ids` and what keeps examples apart, which `attention` chooses.

    - `"mask"`: `attention_mask`, of shape (batch, 1, length, length) and the model's `dtype`, which is added to the
      attention scores. Rows that have that column, and one example each, just get it padded.
    - `"segments"`: `segment_ids`, which number the examples of a row from 1 and are 0 for padding.
    - `"flat"`: one row without padding, with the bounds that FlashAttention reads and Mamba's `seq_idx`.

    Labels follow from the lengths and never from `pad_id`, so an end token keeps its label even if it also pads.
    """
    dtype = str(dtype).removeprefix("torch.")
    _check(rows, attention, tensors, dtype)
    batch = {"input_ids": _column(rows, "input_ids", pad_id)}
    segments = _padded([np.repeat(np.arange(len(row["seq_lengths"])) + 1, row["seq_lengths"]) for row in rows], 0)
    positions = _padded([np.concatenate(list(map(np.arange, row["seq_lengths"]))) for row in rows], 0)
    if "label_lengths" in rows[0]:
        if segments.max() > 1:
            raise RequestError("An encoder-decoder batch needs one example a row. Build with pack.mode=single.")
        batch |= {"attention_mask": segments, "labels": _padded([row["labels"] for row in rows], IGNORED)}
    else:
        batch |= _labels_and_positions(rows, positions)
        if attention == "flat":
            batch = _flattened(batch, segments > 0, [length for row in rows for length in row["seq_lengths"]])
        elif attention == "segments":
            batch["segment_ids"] = segments
        elif "attention_mask" in rows[0] and segments.max() == 1:
            # The model makes the rest of the mask, so this one suits every dtype and kind of attention.
            batch["attention_mask"] = segments
        else:
            batch["attention_mask"] = _additive(_visible(rows, segments, positions), tensors, dtype)
    return {name: _finished(value, time_first, tensors) for name, value in batch.items()}


def _check(rows: Rows, attention: str, tensors: str, dtype: str) -> None:
    if attention not in ("mask", "segments", "flat") or tensors not in _MASK_DTYPES:
        raise RequestError('collate takes attention="mask", "segments" or "flat", and tensors="np" or "pt".')
    if dtype not in _MASK_DTYPES[tensors]:
        raise RequestError(f'collate takes dtype="float32", "float16" or, with tensors="pt", "bfloat16"; not {dtype}.')
    if "seq_lengths" not in rows[0]:
        raise RequestError("The rows have lost seq_lengths. With Trainer, set remove_unused_columns=False.")
    if any(len(row["input_ids"]) < np.sum(row["seq_lengths"]) for row in rows):
        raise RequestError("A row is shorter than its seq_lengths, so it was cut. With TRL, set max_length=None.")
    if attention == "flat" and not _is_causal(rows[0]):
        raise RequestError('attention="flat" is for causal models, and these rows attend both ways. Leave it out.')


def _is_causal(row: Mapping[str, Any]) -> bool:
    return "attention_mask" in row or not ("labels" in row or "separators" in row)


def _labels_and_positions(rows: Rows, positions: Any) -> Batch:
    if "separators" in rows[0]:
        return {
            "labels": np.where(_column(rows, "loss_mask"), _column(rows, "targets"), IGNORED),
            "position_ids": np.stack([_column(rows, "position_ids"), _column(rows, "block_position_ids")], 1),
        }
    labels = _column(rows, "labels" if "labels" in rows[0] else "input_ids", IGNORED)
    if "completion_mask" in rows[0]:
        labels[_column(rows, "completion_mask") == 0] = IGNORED
    if _is_causal(rows[0]):
        # Nothing before an example's first token belongs to it, so nothing can predict that token.
        labels[positions == 0] = IGNORED
    return {"labels": labels, "position_ids": positions}


def _flattened(batch: Batch, is_token: Any, lengths: Sequence[int]) -> Batch:
    bounds, longest = np.cumsum([0, *lengths], dtype=np.int32), int(max(lengths))
    return {name: array[is_token][None] for name, array in batch.items()} | {
        "seq_idx": np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[None],
        "cu_seq_lens_q": bounds,
        "cu_seq_lens_k": bounds,
        "max_length_q": longest,
        "max_length_k": longest,
    }


def _visible(rows: Rows, segments: Any, positions: Any) -> Any:
    """Whether each token attends to each other. Each sees itself, so no softmax is left with nothing."""
    together = segments[:, :, None] == segments[:, None]
    earlier = np.tri(segments.shape[1], dtype=bool)
    if "separators" in rows[0]:
        in_part_a = positions < _padded([np.repeat(row["separators"], row["seq_lengths"]) for row in rows], 0)
        return together & (earlier | in_part_a[:, None])
    return together & earlier if _is_causal(rows[0]) else together


def _additive(visible: Any, tensors: str, dtype: str) -> Any:
    # NumPy has no bfloat16, so the library that the caller asked for makes the mask.
    library = importlib.import_module("torch" if tensors == "pt" else "numpy")
    kind = getattr(library, dtype)
    zero, lowest = library.asarray([0, library.finfo(kind).min], dtype=kind)
    return library.where(library.asarray(visible), zero, lowest)[:, None]


def _column(rows: Rows, name: str, padding: int = 0) -> Any:
    """Without the padding that a row was stored with."""
    return _padded([row[name][: int(np.sum(row["seq_lengths"]))] for row in rows], padding)


def _padded(lists: Sequence[Any], padding: int) -> Any:
    batch = np.full((len(lists), max(map(len, lists))), padding, np.int64)
    for row, values in zip(batch, lists, strict=True):
        row[: len(values)] = values
    return batch


def _finished(value: Any, time_first: bool, tensors: str) -> Any:
    # Attention scores have the batch first in either layout.
    if isinstance(value, int) or value.ndim == 4:
        return value
    array = np.moveaxis(value, -1, 0).copy() if time_first else value
    return importlib.import_module("torch").from_numpy(array) if tensors == "pt" else array
