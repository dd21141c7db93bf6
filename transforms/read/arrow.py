"""Arrow files: the streams that `datasets` saves, and the file format, which is also called Feather."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.read.containers import Damage, open_container
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.table_rows import TableRows

_FILE_MARK = b"ARROW1"
_STREAM_END = b"\xff\xff\xff\xff\0\0\0\0"
_READ = pa.ipc.IpcReadOptions(use_threads=False)


def check(source: Source, settings: ReadSettings) -> Collection[str]:
    with _open(source) as (schema, _):
        return TableRows(schema, source, settings).kept


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    """It may be compressed, so its size does not say how many batches it fills."""
    check(source, settings)
    yield replace(source, streamed=True)


def read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    size = 0
    with _open(source) as (schema, batches):
        rows, number = TableRows(schema, source, settings), 0
        for batch in batches:
            wanted = batch.select(rows.wanted)
            _check_offsets(wanted)
            yield from rows.records(wanted, number)
            number += len(batch)
            size += batch.nbytes
            if source.stop is not None and size >= source.stop:
                break


@contextmanager
def _open(source: Source) -> Iterator[tuple[pa.Schema, Iterator[pa.RecordBatch]]]:
    with open_container(source.location) as file:
        is_stream = file.read(len(_FILE_MARK)) != _FILE_MARK
        if is_stream and not _is_whole_stream(file):
            raise Damage("it is cut off, or is not an Arrow file")
        file.seek(0)
        if is_stream:
            stream = pa.ipc.open_stream(file, options=_READ)
            yield stream.schema, iter(stream)
        else:
            reader = pa.ipc.open_file(file, options=_READ)
            yield reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def _is_whole_stream(file: BinaryIO) -> bool:
    """Arrow itself takes a stream that stops between two batches for a whole one."""
    file.seek(max(file.seek(0, io.SEEK_END) - len(_STREAM_END), 0))
    return file.read() == _STREAM_END


def _check_offsets(batch: pa.RecordBatch) -> None:
    """Arrow would crash on a wrong one. A string that is not UTF-8 costs only its row."""
    for column in batch.columns:
        try:
            column.validate(full=True)
        except pa.ArrowInvalid as error:
            if "UTF8" not in str(error):
                raise
