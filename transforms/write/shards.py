"""The last stage: the slices of each key become one shard, sorted inside, whatever order they came in."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.dataset.formats import JSONL, format_class
from fimbeam.transforms.dataset.manifest import TEST
from fimbeam.transforms.dataset.parquet import parquet_file
from fimbeam.transforms.dataset.records import marked, with_user_columns
from fimbeam.transforms.dataset.rows import DESCRIBING, LINE, TRAINING_COLUMNS, flat, shuffled_order
from fimbeam.transforms.engine import HASH, Channel, Inputs, Key, Output, Slice, Tally
from fimbeam.transforms.staging.part import EXAMPLES, TEST_EXAMPLES, user_columns
from fimbeam.transforms.write.records import RECORDS

BINS = 20
"""Of the histograms of example length and row fill, which run from 0 to the sequence length."""
_ORDER = ("repo", "path", "id", "reason", "detail", "language")


@dataclass(frozen=True, order=True)
class Written:
    """A finished file in the work folder, which waits for its place in the data set."""

    folder: str
    number: tuple[int, int]
    """Its bucket, and its place in a bucket that was cut."""
    suffix: str
    location: str
    size: int
    sha256: str
    rows: int
    tokens: int


SHARDS, TEST_SHARDS = Channel("shards", Written), Channel("test shards", Written)


@dataclass(frozen=True)
class RowFormat:
    pack: Callable[[pa.Table], pa.Table]
    length: int
    formats: tuple[str, ...]
    vocabulary_size: int
    separate_provenance: bool = False


@dataclass(frozen=True)
class WriteShards:
    rows: RowFormat | None
    user_columns: dict[str, str]
    """Their types, which every shard must share."""
    takes, gives, activity = (EXAMPLES, RECORDS), (SHARDS,), "write"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        if self.rows and inputs[EXAMPLES]:
            _write_rows(self.rows, inputs, EXAMPLES, output, output.tally)
        else:
            self._write_records(inputs, output)

    def _write_records(self, inputs: Inputs, output: Output) -> None:
        table = inputs.table(RECORDS).drop_columns(HASH)
        # By every column, since without deduplication two records may differ in any one.
        keys = [name for name in dict.fromkeys([*_ORDER, *table.column_names]) if name in table.column_names]
        table = table.sort_by([(name, "ascending") for name in keys])
        if "columns" in table.column_names:
            plain = table.drop_columns("columns")
            table = with_user_columns(plain, user_columns(table), self.user_columns) if self.user_columns else plain
        _store(inputs.key, ".parquet", parquet_file(marked(table, inputs.key.name)), len(table), 0, output)


@dataclass(frozen=True)
class WriteTest:
    """It is one shard, and its counts stay apart from those of the corpus."""

    rows: RowFormat
    takes, gives, activity = (TEST_EXAMPLES,), (TEST_SHARDS,), "test"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        _write_rows(self.rows, inputs, TEST_EXAMPLES, output, tally := Tally())
        tally.count("splits", TEST, "commits", amount=len(inputs.table(TEST_EXAMPLES)["commit"].unique()))
        for name, count in tally.under("splits")[TEST].items():
            output.tally.count(TEST, name, amount=count)


def _write_rows(form: RowFormat, inputs: Inputs, channel: Channel[Slice], output: Output, tally: Tally) -> None:
    split, examples = inputs.key.name, inputs.table(channel)
    if JSONL in form.formats:
        tally.count("splits", split, "lines", amount=_write_lines(examples, inputs.key, output))
    with output.tally.timing("pack"):
        rows = form.pack(examples)
    for name in DESCRIBING if split == TEST else ():
        rows = rows.append_column(name, examples[name].take(shuffled_order(examples)))
    del examples
    tokens = _count_rows(rows, split, form.length, tally)
    formats = [name for name in form.formats if name != JSONL]
    stored = rows.select(_stored_columns(rows, formats, form.separate_provenance))
    for name in formats:
        for suffix, data in format_class(name).files(stored, form.vocabulary_size).items():
            _store(inputs.key, suffix, data, len(rows), tokens, output)
    if (rest := rows.drop_columns(stored.column_names)).num_columns:
        provenance = inputs.key._replace(name=f"provenance/{split}")
        _store(provenance, ".parquet", parquet_file(rest), len(rows), 0 if formats else tokens, output)


def _stored_columns(rows: pa.Table, formats: list[str], separate_provenance: bool) -> Sequence[str]:
    """Those that the split's own files hold. The rest of a row must be somewhere, and goes to `provenance/`."""
    if formats in ([], ["megatron"]):
        return ["input_ids"] if formats else []
    return TRAINING_COLUMNS if separate_provenance else rows.column_names


def _write_lines(examples: pa.Table, shard: Key, output: Output) -> int:
    lines = list(filter(None, examples[LINE].take(shuffled_order(examples)).to_pylist()))
    _store(shard, f".{JSONL}", b"".join(lines), len(lines), 0, output)
    return len(lines)


def _count_rows(rows: pa.Table, split: str, length: int, tally: Tally) -> int:
    """Returns their tokens."""
    firsts, values = flat(rows["seq_lengths"])
    examples = values.to_numpy().astype(np.int64)
    for name, lengths in (("examples", examples), ("rows", np.add.reduceat(examples, firsts[:-1]))):
        tally.count("splits", split, name, amount=len(lengths))
        for index, count in enumerate(np.bincount((lengths - 1) * BINS // length, minlength=BINS).tolist()):
            tally.count("histograms", name, f"{index:02}", amount=count)
    tokens = int(examples.sum())
    tally.count("splits", split, "tokens", amount=tokens)
    return tokens


def _store(shard: Key, suffix: str, data: Any, rows: int, tokens: int, output: Output) -> None:
    sha256 = hashlib.sha256(data).hexdigest()
    name = f"{shard.name.replace('/', '-')}-{shard.bucket}-{sha256[:32]}{suffix}"
    location = storage.join(output.work, "shards", name)
    storage.write(location, data)
    number = shard.bucket, shard.lane
    channel = TEST_SHARDS if shard.name.endswith(TEST) else SHARDS
    output.send(channel, shard, Written(shard.name, number, suffix, location, len(data), sha256, rows, tokens))
