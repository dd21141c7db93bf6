"""The rows of a table with a schema, as Parquet and Arrow files hold: a data set's, or an earlier run's documents."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.records import Curated
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.labels import labels_of, named
from fimbeam.transforms.read.partitions import partition_of
from fimbeam.transforms.read.repository_rows import as_file, files_column, without_files
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source

ROWS_AT_A_TIME = 64
"""Few, since no file says how large a row can be."""


class TableRows:
    """Raises `RequestError` for a schema that cannot be read."""

    def __init__(self, schema: pa.Schema, source: Source, settings: ReadSettings) -> None:
        self._source = source
        self._labels = labels_of(schema)
        self._curated = curated = Curated(schema) if Curated.fits(schema) else None
        if curated and (curated.holds_diffs or settings.of_commits):
            held = "the diffs of a build from commits" if curated.holds_diffs else "curated files, and no commits"
            raise RequestError(f"{source.location} holds {held}. Build from the repositories instead.")
        example = _example(pa.struct(schema))
        self.files = "" if curated else files_column(example, settings)
        """Where a row is a repository, the column of its files."""
        row = as_file(example, self.files, example[self.files][0]) if self.files else example
        if isinstance(self._labels, dict) and isinstance(of_files := self._labels.get(self.files), dict):
            self._labels |= of_files
        # The settings that name a data set's columns are not about ours.
        ours = ReadSettings(text_column="text", keep_columns=settings.keep_columns)
        self._columns = Columns(tuple(row), ours if curated else settings, self._partition())
        if complaint := self._columns.complaint(row):
            raise RequestError(f"{source.location} {complaint}")
        own = [*curated.fields, *curated.user_columns] if curated else []
        self.wanted = sorted({*own, *self._columns.wanted, self.files} & set(schema.names))
        """The columns that need to be read."""
        self.kept: Collection[str] = (*settings.keep_columns, *(curated.user_columns.values() if curated else ()))

    def records(self, batch: pa.RecordBatch, before: int) -> Iterator[Document | Reject]:
        """`before` counts the file's earlier rows."""
        name = self._source.files[0].path
        own = (batch.drop_columns(self.files) if self.files else batch).to_struct_array()
        for at, row in enumerate(_rows(own if self._curated else self._needed(own))):
            place = f"{name} row {before + at + 1}"
            if self.files and row is not None:
                yield from self._of_repository(row, batch[self.files][at].values, place)
            else:
                yield self._record(row, place)

    def _of_repository(self, row: dict[str, Any], files: pa.Array | None, place: str) -> Iterator[Document | Reject]:
        """Only a few of its files are Python's objects at a time."""
        if files is None or not len(files):
            yield without_files(self._columns.repo_of(row), place)
            return
        for number, file in enumerate(_rows(self._needed(files)), 1):
            yield self._record(None if file is None else as_file(row, self.files, file), f"{place} file {number}")

    def _needed(self, rows: pa.StructArray) -> pa.StructArray:
        """Without what is not used, such as a time that Python cannot hold."""
        wanted, columns = self._columns.wanted, {}
        for name, values in _fields(rows).items():
            keys = self._columns.wanted_inside(name) if pa.types.is_struct(values.type) else None
            if name in wanted and keys is None:
                columns[name] = values
            elif name in wanted and keys:
                inner = {key: it for key, it in _fields(values).items() if key.strip().lower() in keys}
                columns[name] = _struct(inner, values)
        return _struct(columns, rows)

    def _record(self, row: dict[str, Any] | None, place: str) -> Document | Reject:
        if row is None:
            fault = "missing, or not UTF-8" if self.files else "not UTF-8"
            return Reject("", self._source.files[0].path, "malformed_row", f"{place}: {fault}")
        if self._curated:
            return self._curated.document(row, self._source.input, self._columns.kept_values(row))
        return self._columns.document(named(row, self._labels) if self._labels else row, self._source.input, place)

    def _partition(self) -> dict[str, str | None]:
        """A table may be partitioned by a `ClassLabel`."""
        partition, labels = partition_of(self._source.files[0]), self._labels
        numbers = {name: int(it) for name, it in partition.items() if it and re.fullmatch(r"-?[0-9]+", it)}
        return partition | {name: label for name, label in named(numbers, labels).items() if name in labels}


def _fields(structs: pa.StructArray) -> dict[str, pa.Array]:
    return {field.name: structs.field(at) for at, field in enumerate(structs.type)}


def _struct(fields: dict[str, pa.Array], like: pa.StructArray) -> pa.StructArray:
    fields = fields or {"": pa.nulls(len(like))}
    return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=like.is_null())


def _example(kind: pa.DataType) -> Any:
    """A value with the type's shape."""
    if pa.types.is_struct(kind):
        return {field.name: _example(field.type) for field in kind}
    return [_example(kind.value_type)] if pa.types.is_list(kind) or pa.types.is_large_list(kind) else ""


def _rows(rows: pa.StructArray, at_a_time: int = ROWS_AT_A_TIME) -> Iterator[dict[str, Any] | None]:
    """None stands for one with a string that is not UTF-8, which writers do not check."""
    for start in range(0, len(rows), at_a_time):
        some = rows.slice(start, at_a_time)
        try:
            yield from some.to_pylist()
        except (ValueError, OverflowError):
            yield from _rows(some, 1) if at_a_time > 1 else [None]
