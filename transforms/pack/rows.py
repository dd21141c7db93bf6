"""Turns a table of examples into a table of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from fimbeam.transforms.dataset.rows import (
    EXAMPLE_OFFSETS,
    IDS,
    IGNORED,
    PROMPT_LENGTHS,
    Column,
    carried,
    flat,
    shuffled_order,
    with_ids_as,
)
from fimbeam.transforms.pack.fit import best_fit

_LONG_LIST_BYTES = 400


def pack(examples: pa.Table, order: Any, columns: Sequence[Column], mode: str, capacity: int) -> pa.Table:
    """The rows of the examples, which are taken in the given order."""
    lengths = flat(examples["seq_lengths"])[1].to_numpy()[order]
    if mode == "concatenate":
        return _concatenated(examples.take(order), lengths, columns, capacity)
    rows = best_fit(lengths, capacity) if mode == "best_fit" else np.arange(len(lengths))
    by_row = np.argsort(rows, kind="stable")
    firsts = _run_bounds(rows[by_row])
    return pa.table({column.name: _merged(_taken(examples, column, order[by_row]), firsts) for column in columns})


def padded(rows: pa.Table, columns: Sequence[Column], capacity: int, pad_id: int) -> pa.Table:
    for column in columns:
        if column.per == "token":
            offsets, values = flat(rows[column.name])
            full = np.full((len(rows), capacity), pad_id if column.name == "input_ids" else column.padding, column.type)
            full[np.arange(capacity) < np.diff(offsets)[:, None]] = values.to_numpy()
            lists = _lists(np.arange(len(rows) + 1) * capacity, full.ravel())
            rows = rows.set_column(rows.schema.get_field_index(column.name), column.name, lists)
    return rows


def _with_labels(rows: pa.Table) -> pa.Table:
    offsets, ids = flat(rows["input_ids"])
    lengths, prompts = (flat(rows[name])[1].to_numpy() for name in ("seq_lengths", PROMPT_LENGTHS.name))
    is_learnt = np.tile([False, True], len(lengths)).repeat(np.column_stack([prompts, lengths - prompts]).ravel())
    rows = rows.append_column("attention_mask", _lists(offsets, np.ones(len(ids), np.int8)))
    return rows.append_column("labels", _lists(offsets, np.where(is_learnt, ids.to_numpy(), np.int32(IGNORED))))


def _concatenated(examples: pa.Table, lengths: Any, columns: Sequence[Column], capacity: int) -> pa.Table:
    """An example that crosses a row's end stands in both rows, each time with all its provenance."""
    example_bounds = np.concatenate([[0], np.cumsum(lengths)])
    row_bounds = np.append(np.arange(0, example_bounds[-1], capacity), example_bounds[-1])
    bounds = np.union1d(example_bounds, row_bounds)
    owners = example_bounds.searchsorted(bounds[:-1], "right") - 1
    firsts = bounds.searchsorted(row_bounds)
    own = {"seq_lengths": np.diff(bounds), EXAMPLE_OFFSETS.name: bounds[:-1] - example_bounds[owners]}
    rows = {}
    for column in columns:
        if column.name in own:
            rows[column.name] = _lists(firsts, own[column.name].astype(np.int32))
        elif column.per == "token":
            rows[column.name] = _lists(row_bounds, flat(examples[column.name])[1])
        else:
            rows[column.name] = _merged(examples[column.name].take(owners), firsts)
    return pa.table(rows)


def _taken(examples: pa.Table, column: Column, order: Any) -> pa.ChunkedArray:
    lists = examples[column.name]
    if column.per != "token" or lists.nbytes < _LONG_LIST_BYTES * len(lists):
        return lists.take(order)
    # `take` joins the chunks first and then copies value by value: several times the work, for long lists.
    arrays = [(chunk.offsets.to_pylist(), chunk.values.to_numpy()) for chunk in lists.chunks]
    views = [values[start:end] for offsets, values in arrays for start, end in pairwise(offsets)]
    taken = [views[index] for index in order.tolist()]
    return pa.chunked_array([_lists(np.cumsum([0, *map(len, taken)]), np.concatenate(taken, dtype=column.type))])


def _run_bounds(values: Any) -> Any:
    return np.concatenate([[0], np.flatnonzero(np.diff(values)) + 1, [len(values)]])


def _merged(lists: pa.ChunkedArray, firsts: Any) -> pa.Array:
    offsets, values = flat(lists)
    return _lists(offsets[firsts], values)


def _lists(offsets: Any, values: Any) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)


@dataclass(frozen=True)
class Packer:
    columns: tuple[Column, ...]
    mode: str
    length: int
    pad_id: int | None
    """None for rows that are not padded."""

    @property
    def least_example_bytes(self) -> int:
        """What even the shortest example takes, where each has a padded row of its own."""
        if self.pad_id is None or self.mode != "single":
            return 0
        return self.length * sum(np.dtype(column.type).itemsize for column in self.columns if column.per == "token")

    def __call__(self, examples: pa.Table) -> pa.Table:
        rows = pack(examples, shuffled_order(examples), carried(self.columns), self.mode, self.length)
        rows = with_ids_as(rows, IDS)
        if PROMPT_LENGTHS in self.columns:
            rows = _with_labels(rows).select([column.name for column in self.columns])
        return rows if self.pad_id is None else padded(rows, self.columns, self.length, self.pad_id)
