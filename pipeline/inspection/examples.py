"""Whole examples from a shard's rows, however they were packed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fimbeam.transforms.core.example import Example
from fimbeam.transforms.dataset.rows import EXAMPLE_OFFSETS, Column, examples_in
from fimbeam.transforms.dataset.shard import Row, Shard
from fimbeam.transforms.objectives.base import Malformed


class Placed(NamedTuple):
    example: Example
    rows: range
    """Of its shard. There are several only where the packing cuts examples."""


def whole_examples(rows: Iterable[tuple[int, Row]], columns: Sequence[Column]) -> Iterator[Placed]:
    """Those that begin in the numbered rows, each as soon as the next one shows that it has ended."""
    parts: list[Example] = []
    place, length = range(0), 0
    for number, row in rows:
        offsets = row.get(EXAMPLE_OFFSETS.name, [0] * len(row["seq_lengths"]))
        for part, offset in zip(examples_in(row, columns), offsets, strict=True):
            if not offset:
                if parts:
                    yield Placed(_joined(parts, columns), place)
                parts, place, length = [], range(number, number), 0
            elif not parts and number:
                continue
            elif offset != length or (part.pieces, part.epoch) != (parts[0].pieces, parts[0].epoch):
                raise Malformed(f"row {number} does not go on where the row before it ends")
            parts.append(part)
            place, length = range(place.start, number + 1), length + len(part.input_ids)
    if parts:
        yield Placed(_joined(parts, columns), place)


def examples_at(shard: Shard, number: int, columns: Sequence[Column]) -> list[Placed]:
    """The examples that lie in one row, wholly or in part."""
    first, last = number, number + 1
    if EXAMPLE_OFFSETS.name in shard.manifest["rows"]["columns"]:
        while first and not _begins_one(shard.row(first), at_start=first == number):
            first -= 1
        last = len(shard)
    found = []
    for placed in whole_examples(((row, shard.row(row)) for row in range(first, last)), columns):
        if placed.rows.start > number:
            break
        if number in placed.rows:
            found.append(placed)
    return found


def _begins_one(row: Row, at_start: bool) -> bool:
    return not row[EXAMPLE_OFFSETS.name][0 if at_start else -1]


def _joined(parts: list[Example], columns: Sequence[Column]) -> Example:
    if len(parts) == 1:
        return parts[0]
    cut = (column.name for column in columns if column.per == "token")
    extras = {**parts[0].extras, **{name: np.concatenate([part.extras[name] for part in parts]) for name in cut}}
    return replace(parts[0], input_ids=np.concatenate([part.input_ids for part in parts]), extras=extras)
