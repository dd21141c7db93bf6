"""Parquet files, which are cut between their row groups."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.read.containers import Damage, open_container
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import LEAST_WEIGHT, Source, batches
from fimbeam.transforms.read.table_rows import ROWS_AT_A_TIME, TableRows

_LOCAL_READ, _REMOTE_READ = MIB, 16 * MIB


def check(source: Source, settings: ReadSettings) -> Collection[str]:
    with _open(source) as file:
        return TableRows(file.schema_arrow, source, settings).kept


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    with _open(source) as file:
        wanted = set(TableRows(file.schema_arrow, source, settings).wanted)
        groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    weights, sizes = [], []
    for group in groups:
        chunks = (group.column(number) for number in range(group.num_columns))
        used = [chunk for chunk in chunks if {chunk.path_in_schema, chunk.path_in_schema.partition(".")[0]} & wanted]
        sizes.append(sum(chunk.total_uncompressed_size for chunk in used))
        weights.append(max(sizes[-1], group.num_rows * LEAST_WEIGHT))
    for batch in batches(range(len(groups)), weights.__getitem__, settings.batch_bytes):
        start, stop = batch[0], batch[-1] + 1
        streamed = sum(weights[start:stop]) > 2 * settings.batch_bytes
        yield replace(source, size=sum(sizes[start:stop]), start=start, stop=stop, streamed=streamed)


def read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    with _open(source) as file:
        rows = TableRows(file.schema_arrow, source, settings)
        number = sum(file.metadata.row_group(group).num_rows for group in range(source.start))
        for group in range(file.num_row_groups)[source.start : source.stop]:
            end = number + file.metadata.row_group(group).num_rows
            # One repository can have a gigabyte, and Arrow reads no less than a row.
            for batch in file.iter_batches(
                1 if rows.files else ROWS_AT_A_TIME, [group], rows.wanted, use_threads=False
            ):
                yield from rows.records(batch, number)
                number += len(batch)
                del batch
            if number != end:
                raise Damage(f"row group {group} does not have the number of rows that the footer gives")


def count_files(source: Source, settings: ReadSettings) -> int:
    with _open(source) as file:
        files = TableRows(file.schema_arrow, source, settings).files
        groups = map(file.metadata.row_group, range(file.num_row_groups)[source.start : source.stop])
        return sum(_values_in(group, files) if files else group.num_rows for group in groups)


def _values_in(group: Any, column: str) -> int:
    """Of a list of structs. A list inside those has more."""
    chunks = map(group.column, range(group.num_columns))
    return int(min(chunk.num_values for chunk in chunks if chunk.path_in_schema.startswith(f"{column}.")))


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    read_bytes = _REMOTE_READ if storage.is_remote(source.location) else _LOCAL_READ
    with open_container(source.location) as file:
        # With these options Arrow holds a page of each column, and not the whole row group.
        yield pq.ParquetFile(file, buffer_size=read_bytes, pre_buffer=False, page_checksum_verification=True)
