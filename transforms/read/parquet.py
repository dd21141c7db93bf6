"""Parquet: a data set's rows, or the documents that an earlier run curated."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.dataset.records import Curated
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.containers import Damage, open_container
from fimbeam.transforms.read.labels import labels_of, named
from fimbeam.transforms.read.partitions import partition_of
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import LEAST_WEIGHT, Source, batches

# Few, since the footer does not say how large a row can be.
_ROWS_AT_A_TIME = 64


def check(source: Source, settings: ReadSettings) -> Collection[str]:
    with _open(source) as file:
        curated, _, _ = _understand(file, source, settings)
    earlier = curated.user_columns.values() if curated else ()
    return (*settings.keep_columns, *earlier)


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    with _open(source) as file:
        _, _, wanted = _understand(file, source, settings)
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
    name = source.files[0].path
    with _open(source) as file:
        curated, columns, wanted = _understand(file, source, settings)
        labels = labels_of(file.schema_arrow)
        number = sum(file.metadata.row_group(group).num_rows for group in range(source.start))
        for group in range(file.num_row_groups)[source.start : source.stop]:
            end = number + file.metadata.row_group(group).num_rows
            for batch in file.iter_batches(_ROWS_AT_A_TIME, [group], sorted(wanted), use_threads=False):
                for row in _rows(batch):
                    number += 1
                    if row is None:
                        yield Reject("", name, "malformed_row", f"{name} row {number}: not UTF-8")
                    elif curated:
                        yield curated.document(row, source.input, columns.kept_values(row))
                    else:
                        yield columns.document(
                            named(row, labels) if labels else row, source.input, f"{name} row {number}"
                        )
            if number != end:
                raise Damage(f"row group {group} does not have the number of rows that the footer gives")


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    with open_container(source.location) as file:
        # With these options Arrow holds a page of each column, and not the whole row group.
        yield pq.ParquetFile(file, buffer_size=MIB, pre_buffer=False, page_checksum_verification=True)


def _understand(file: Any, source: Source, settings: ReadSettings) -> tuple[Curated | None, Columns, set[str]]:
    """How an earlier run stored its documents, if one did; what the columns mean; and which of them to read."""
    schema = file.schema_arrow
    curated = Curated(schema) if Curated.fits(schema) else None
    if curated and (curated.holds_diffs or settings.of_commits):
        held = "the diffs of a build from commits" if curated.holds_diffs else "curated files, and no commits"
        raise RequestError(f"{source.location} holds {held}. Build from the repositories instead.")
    # The settings that name a data set's columns are not about ours.
    ours = ReadSettings(text_column="text", keep_columns=settings.keep_columns)
    columns = Columns(tuple(schema.names), ours if curated else settings, _partition(source, schema))
    if complaint := columns.complaint(_example_row(schema)):
        raise RequestError(f"{source.location} {complaint}")
    own = [*curated.fields, *curated.user_columns] if curated else []
    return curated, columns, {*own, *columns.wanted}


def _partition(source: Source, schema: Any) -> dict[str, str | None]:
    """A table may be partitioned by a `ClassLabel`."""
    partition, labels = partition_of(source.files[0]), labels_of(schema)
    numbers = {name: int(value) for name, value in partition.items() if value and re.fullmatch(r"-?[0-9]+", value)}
    return partition | {name: label for name, label in named(numbers, labels).items() if name in labels}


def _example_row(schema: Any) -> dict[str, Any]:
    return {field.name: _example_row(field.type) if pa.types.is_struct(field.type) else "" for field in schema}


def _rows(batch: Any) -> list[dict[str, Any] | None]:
    """None stands for a row with a string that is not UTF-8, which Parquet writers do not check."""
    try:
        return list(batch.to_pylist())
    except UnicodeDecodeError:
        return [None] if len(batch) == 1 else [row for at in range(len(batch)) for row in _rows(batch.slice(at, 1))]
