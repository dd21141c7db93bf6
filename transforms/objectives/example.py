"""An example, and its form in a table.

Every column is a list, so an example is a row that holds one, and packing only joins lists.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from fimbeam.transforms.tokenizers.base import Ids

CONTEXT = "context"
"""The layout of a file that is repeated before one that imports it. Another example covers it."""
LEADING = "leading"
"""The layout of a file that stays plain because its template rearranges only an example's last."""


class Piece(NamedTuple):
    """The part of one document that an example covers. Offsets count the curated text's UTF-8 bytes."""

    document_id: str
    byte_start: int
    byte_end: int
    chunk: int
    layout: str = "plain"
    span_kind: str = ""
    middle_start: int = 0
    middle_end: int = 0


@dataclass(slots=True)
class Example:
    input_ids: Ids
    pieces: list[Piece]
    epoch: int
    extras: Mapping[str, Any] = field(default_factory=dict)
    """A list of values for each of the objective's own columns."""
    masked: tuple[int, int] = (0, 0)
    """For the manifest's achieved rate: how many tokens a masking objective hid, and of how many. No row holds it."""


class Column(NamedTuple):
    name: str
    type: Literal["int8", "int32", "int64", "string"]
    per: Literal["token", "example", "piece", "label"]
    """What it has one value for. Labels are counted by the column `label_lengths`."""
    padding: int = 0


COLUMNS = (
    Column("input_ids", "int32", "token"),
    Column("seq_lengths", "int32", "example"),
    Column("epochs", "int32", "example"),
    Column("piece_counts", "int32", "example"),
    *(
        Column(f"{name}s", "string" if kind is str else "int32", "piece")
        for name, kind in Piece.__annotations__.items()
    ),
)
LABEL_COLUMNS = (Column("labels", "int32", "label"), Column("label_lengths", "int32", "example"))
_COUNTED_BY = {"token": "seq_lengths", "piece": "piece_counts", "label": "label_lengths"}


def example_table(examples: Sequence[Example], extras: Sequence[Column]) -> pa.Table:
    each = np.arange(len(examples) + 1, dtype=np.int32)
    piece_offsets = np.cumsum([0] + [len(example.pieces) for example in examples], dtype=np.int32)
    pieces = zip(*(piece for example in examples for piece in example.pieces), strict=True)
    ids = _joined([example.input_ids for example in examples])
    parts = [
        ids,
        (each, np.diff(ids[0])),
        (each, [example.epoch for example in examples]),
        (each, np.diff(piece_offsets)),
        *((piece_offsets, values) for values in pieces),
        *(_joined([example.extras[column.name] for example in examples]) for column in extras),
    ]
    columns = zip((*COLUMNS, *extras), parts, strict=True)
    return pa.table(
        {
            column.name: pa.ListArray.from_arrays(offsets, pa.array(values, pa.type_for_alias(column.type)))
            for column, (offsets, values) in columns
        }
    )


def examples_in(row: Mapping[str, Any], extras: Sequence[Column]) -> Iterator[Example]:
    """Takes a packed row apart again."""
    count = len(row["seq_lengths"])
    bounds = {per: [0, *accumulate(row[name])] for per, name in _COUNTED_BY.items() if name in row}
    bounds["example"] = list(range(count + 1))
    for index in range(count):
        values = {
            column.name: row[column.name][bounds[column.per][index] : bounds[column.per][index + 1]]
            for column in (*COLUMNS, *extras)
        }
        pieces = [Piece(*piece) for piece in zip(*(values[f"{name}s"] for name in Piece._fields), strict=True)]
        own = {column.name: values[column.name] for column in extras}
        yield Example(np.asarray(values["input_ids"], np.int32), pieces, int(values["epochs"][0]), own)


def _joined(lists: Sequence[Any]) -> tuple[Any, Any]:
    return np.cumsum([0, *map(len, lists)], dtype=np.int32), np.concatenate(lists)
