"""The columns of a row, and examples in that form.

Every column is a list, so an example is a row that holds one, and packing only joins lists.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from fimbeam.transforms.core.example import Example, Piece
from fimbeam.transforms.engine.route import HASH


class Column(NamedTuple):
    name: str
    type: Literal["int8", "int32", "int64", "string"]
    per: Literal["token", "example", "piece", "label"]
    """What it has one value for. Labels are counted by the column `label_lengths`."""
    padding: int = 0


IDS = pa.int32()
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
EXAMPLE_OFFSETS = Column("example_offsets", "int32", "example")
"""Only where examples are cut: how many tokens of each lie in earlier rows."""
IGNORED = -100
"""The label that PyTorch's loss leaves out."""
PROMPT_LENGTHS = Column("prompt_lengths", "int32", "example")
FROM_PROMPTS = (Column("attention_mask", "int8", "token"), Column("labels", "int32", "token", IGNORED))
"""They follow from `prompt_lengths`, and are made only with the rows, which spares half of the work files."""
TRAINING_COLUMNS = ("input_ids", "attention_mask", "labels")
"""All that some trainers accept."""
DESCRIBING = ("id", "commit", "repo", "path", "language")
"""A test's rows have these too, since no index has their files. Each is a plain string."""
LINE = "line"
"""On the way to a shard, the column of each example's line of JSON. It is empty for one that has no text form."""
_COUNTED_BY = {"token": "seq_lengths", "piece": "piece_counts", "label": "label_lengths"}


def carried(columns: Sequence[Column]) -> list[Column]:
    """Those that an example has on its way to a row."""
    return [column for column in columns if PROMPT_LENGTHS not in columns or column not in FROM_PROMPTS]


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


def spilled_ids(vocabulary_size: int) -> pa.DataType:
    """The type of ids on their way to a shard. They are most of the work files, and rows always have 32 bits."""
    return pa.uint16() if vocabulary_size <= 1 << 16 else IDS


def with_ids_as(table: pa.Table, kind: pa.DataType) -> pa.Table:
    """Arrow refuses an id that does not fit."""
    place = table.schema.get_field_index("input_ids")
    return table.set_column(place, "input_ids", table[place].cast(pa.list_(kind)))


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


def shuffled_order(examples: pa.Table) -> Any:
    """Of the examples that have reached a shard, whatever order they came in."""
    return np.lexsort([examples["tie"].to_numpy(), examples[HASH].to_numpy()])


def flat(lists: pa.ChunkedArray) -> tuple[Any, pa.Array]:
    """A list column's offsets, from 0, and its values."""
    array = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    offsets = array.offsets.to_numpy()
    return offsets - offsets[0], array.flatten()


def _joined(lists: Sequence[Any]) -> tuple[Any, Any]:
    return np.cumsum([0, *map(len, lists)], dtype=np.int32), np.concatenate(lists)
