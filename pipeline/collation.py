"""Turns rows into a batch for a model. NumPy does the work, so PyTorch is needed only for its tensors."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.masking import IGNORED

Rows = Sequence[Mapping[str, Any]]


def collate(
    rows: Rows,
    *,
    pad_id: int = 0,
    time_first: bool = False,
    attention: Literal["mask", "segments"] = "mask",
    tensors: Literal["np", "pt"] = "np",
) -> dict[str, Any]:
    """Pads the rows to the longest, and gives `input_ids`, `labels`, `position_ids` and what keeps examples apart.

    That is `attention_mask`, of shape (batch, 1, length, length), which is added to the attention scores; or, with
    `attention="segments"`, `segment_ids`, which number the examples of a row from 1 and are 0 for padding.

    Labels follow from the lengths and never from `pad_id`, so an end token keeps its label even if it also pads.
    """
    if attention not in ("mask", "segments") or tensors not in ("np", "pt"):
        raise RequestError('collate takes attention="mask" or "segments", and tensors="np" or "pt".')
    if "seq_lengths" not in rows[0]:
        raise RequestError("The rows have lost seq_lengths. With Trainer, set remove_unused_columns=False.")
    lengths = [int(np.sum(row["seq_lengths"])) for row in rows]
    if any(len(row["input_ids"]) < length for row, length in zip(rows, lengths, strict=True)):
        raise RequestError("A row is shorter than its seq_lengths, so it was cut. With TRL, set max_length=None.")

    def column(name: str, padding: int) -> Any:
        return _padded([row[name][:length] for row, length in zip(rows, lengths, strict=True)], padding)

    ids = column("input_ids", pad_id)
    segments = _padded([np.repeat(np.arange(len(row["seq_lengths"])) + 1, row["seq_lengths"]) for row in rows], 0)
    positions = _padded([np.concatenate(list(map(np.arange, row["seq_lengths"]))) for row in rows], 0)
    # A token sees those of its example that are before it, and all whose position is below this.
    open_until = np.zeros_like(ids)
    if "label_lengths" in rows[0]:
        if segments.max() > 1:
            raise RequestError("An encoder-decoder batch needs one example a row. Build with pack.mode=single.")
        labels = _padded([row["labels"] for row in rows], IGNORED)
        return _finished({"input_ids": ids, "attention_mask": segments, "labels": labels}, time_first, tensors)
    if "separators" in rows[0]:
        batch = {
            "labels": np.where(column("loss_mask", 0), column("targets", 0), IGNORED),
            "position_ids": np.stack([column("position_ids", 0), column("block_position_ids", 0)], 1),
        }
        open_until = _padded([np.repeat(row["separators"], row["seq_lengths"]) for row in rows], 0)
    elif "labels" in rows[0]:
        batch = {"labels": column("labels", IGNORED), "position_ids": positions}
        open_until += ids.shape[1]
    else:
        # Nothing before an example's first token belongs to it, so nothing can predict that token.
        learnt = (positions > 0) & (column("completion_mask", 0) > 0 if "completion_mask" in rows[0] else True)
        batch = {"labels": np.where(learnt, ids, IGNORED), "position_ids": positions}
    if attention == "segments":
        return _finished({"input_ids": ids, **batch, "segment_ids": segments}, time_first, tensors)
    sees = np.tri(ids.shape[1], dtype=bool) | (positions < open_until)[:, None]
    sees &= segments[:, :, None] == segments[:, None]
    mask = np.where(sees, np.float32(0), np.finfo(np.float32).min)[:, None]
    return _finished({"input_ids": ids, **batch, "attention_mask": mask}, time_first, tensors)


def _padded(lists: Sequence[Any], padding: int) -> Any:
    batch = np.full((len(lists), max(map(len, lists))), padding, np.int64)
    for row, values in zip(batch, lists, strict=True):
        row[: len(values)] = values
    return batch


def _finished(batch: dict[str, Any], time_first: bool, tensors: str) -> dict[str, Any]:
    if time_first:
        # Attention scores have the batch first in either layout.
        batch = {name: array if array.ndim == 4 else np.moveaxis(array, -1, 0).copy() for name, array in batch.items()}
    if tensors == "pt":
        torch = importlib.import_module("torch")
        return {name: torch.from_numpy(array) for name, array in batch.items()}
    return batch
