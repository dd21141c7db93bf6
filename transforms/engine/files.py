"""References to work files. They show and compare by content, so that a commit does not depend on where data lies."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

import pyarrow as pa
import xxhash

from fimbeam.transforms import storage

_READ = pa.ipc.IpcReadOptions(use_threads=False)


@dataclass(frozen=True, slots=True)
class Slice:
    """A stretch of a work file, which is usually one Arrow table."""

    digest: str
    file: str = field(repr=False)
    offset: int = field(repr=False)
    length: int
    size: int
    """The bytes of work that it stands for."""
    hops: int = 0
    """The shuffle passes still ahead of it."""
    rows: int = 0
    """Where it was sent by its rows' hashes. Its size is then that of their values."""

    def read(self) -> bytes:
        return storage.read(self.file, self.offset, self.length)

    def table(self) -> pa.Table:
        return pa.ipc.open_stream(self.read(), options=_READ).read_all()


@dataclass(frozen=True)
class Blob:
    """Bytes that every task of a stage needs. They lie in a work file, or travel along where there is no folder."""

    digest: str
    file: str = field(default="", repr=False, compare=False)
    data: bytes = field(default=b"", repr=False, compare=False)

    @classmethod
    def of(cls, data: bytes, work: str = "") -> Self:
        digest = xxhash.xxh3_128_hexdigest(data)
        if not work:
            return cls(digest, data=data)
        storage.write(file := work_file(work, digest), data)
        return cls(digest, file)

    def read(self) -> bytes:
        return storage.read(self.file) if self.file else self.data


def work_file(work: str, name: str) -> str:
    return storage.join(work, "data", name[:2], name)


def serialize(table: pa.Table, compress: bool) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4" if compress else None, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def gather(slices: Sequence[Slice]) -> pa.Table:
    """The rows of one or more slices. Their order means nothing: sort them."""
    if not storage.is_remote(slices[0].file):
        return pa.concat_tables(map(Slice.table, slices))
    with ThreadPoolExecutor(storage.READS_AT_ONCE) as threads:
        return pa.concat_tables(threads.map(Slice.table, slices))
