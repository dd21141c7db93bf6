"""The last step: each bucket of the shuffle becomes one shard, sorted inside, whatever order its slices came in."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from fimbeam.transforms.dataset.formats import format_class
from fimbeam.transforms.dataset.parquet import parquet_file
from fimbeam.transforms.engine.route import HASH, destination
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.pack.rows import flat
from fimbeam.transforms.pack.shard import RowFormat, shard_rows

BINS = 20
"""Of the histograms of example length and row fill, which run from 0 to the sequence length."""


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
    with tally.timing("pack"):
        rows = shard_rows(gather(slices, "examples"), form)
    firsts, values = flat(rows["seq_lengths"])
    lengths = {"examples": values.to_numpy(), "rows": np.add.reduceat(values.to_numpy(), firsts[:-1], dtype=np.int64)}
    tokens = int(lengths["rows"].sum())
    tally.count(f"splits/{split}/tokens", tokens)
    for name, values in lengths.items():
        tally.count(f"splits/{split}/{name}", len(values))
        for index, count in enumerate(np.bincount((values.astype(np.int64) - 1) * BINS // form.length, minlength=BINS)):
            tally.count(f"histograms/{name}/{index:02}", count)
    with tally.timing("write"):
        for name in form.formats:
            for suffix, data in format_class(name).files(rows, form.vocabulary_size).items():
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
