"""The last step: each bucket of the shuffle becomes one shard, sorted inside, whatever order its slices came in."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from fimbeam.transforms.objectives.example import Column
from fimbeam.transforms.pack.rows import flat, pack, padded
from fimbeam.transforms.work.route import HASH, destination
from fimbeam.transforms.work.slices import Slice, gather
from fimbeam.transforms.work.task import Output
from fimbeam.transforms.write.formats import FORMATS
from fimbeam.transforms.write.parquet import parquet_file

BINS = 20
"""Of the histograms of example length and row fill, which run from 0 to the sequence length."""


@dataclass(frozen=True)
class RowFormat:
    columns: tuple[Column, ...]
    formats: tuple[str, ...]
    mode: str
    length: int
    pad_id: int | None
    """None for rows that are not padded."""
    vocabulary_size: int


@dataclass(frozen=True)
class WriteShards:
    rows: RowFormat | None

    def __call__(self, slices: list[Slice], output: Output) -> None:
        folder, number = destination(slices[0].key)
        if self.rows and slices[0].stream == "examples":
            _write_rows(self.rows, folder, number, slices, output)
        else:
            with output.tally.timing("write"):
                _write_records(folder, number, slices, output)


def _write_rows(form: RowFormat, split: str, number: int, slices: list[Slice], output: Output) -> None:
    tally = output.tally
    with tally.timing("shuffle"):
        examples = gather(slices, "examples")
        assert examples is not None
        order = np.lexsort([examples["tie"].to_numpy(), examples[HASH].to_numpy()])
    with tally.timing("pack"):
        rows = pack(examples, order, form.columns, form.mode, form.length)
        lengths = {"examples": flat(examples["seq_lengths"])[1].to_numpy(), "rows": np.diff(flat(rows["input_ids"])[0])}
        del examples
        if form.pad_id is not None:
            rows = padded(rows, form.columns, form.length, form.pad_id)
    tokens = int(lengths["rows"].sum())
    tally.count(f"splits/{split}/tokens", tokens)
    for name, values in lengths.items():
        tally.count(f"splits/{split}/{name}", len(values))
        for index, count in enumerate(np.bincount((values.astype(np.int64) - 1) * BINS // form.length, minlength=BINS)):
            tally.count(f"histograms/{name}/{index:02}", count)
    with tally.timing("write"):
        for name in form.formats:
            for suffix, data in FORMATS[name](rows, form.vocabulary_size).items():
                output.publish(split, number, suffix, data, len(rows), tokens)
        if form.formats == ("megatron",):
            # Megatron's files hold ids alone, and the rest of a row must be somewhere.
            rest = parquet_file(rows.drop_columns("input_ids"))
            output.publish(f"provenance/{split}", number, ".parquet", rest, len(rows))


def _write_records(folder: str, number: int, slices: list[Slice], output: Output) -> None:
    table = gather(slices, slices[0].stream)
    assert table is not None
    keys = [name for name in ("repo", "path", "id", "reason", "detail", "language") if name in table.column_names]
    table = table.take(pc.sort_indices(table, [(name, "ascending") for name in keys])).drop_columns(HASH)
    table = table.replace_schema_metadata({"fimbeam": folder})
    output.publish(folder, number, ".parquet", parquet_file(table), len(table))
