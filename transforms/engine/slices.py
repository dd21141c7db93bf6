"""A slice is a reference to one table in a work file. Slices are all that a runner ever shuffles."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa

from fimbeam.transforms import storage


@dataclass(frozen=True, order=True, slots=True)
class Slice:
    key: str
    """Slices with one key go to one task."""
    stream: str
    """What the rows are, such as `documents`. A stream has one schema."""
    part: str
    """The staged part that it belongs to, if any."""
    digest: str
    """Of its bytes, wherever they lie."""
    file: str
    offset: int
    length: int
    size: int
    """The bytes of work that it stands for, for progress and scheduling."""
    hops: int = 0
    """The shuffle passes still ahead of it."""

    def table(self) -> pa.Table:
        return pa.ipc.open_stream(storage.read(self.file, self.offset, self.length), options=_READ).read_all()


_READ = pa.ipc.IpcReadOptions(use_threads=False)


def serialize(table: pa.Table, compress: bool) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4" if compress else None, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def gather(slices: Iterable[Slice], stream: str) -> pa.Table | None:
    """All rows of one stream, or None if it has no slice. The order of the rows means nothing: sort them."""
    wanted = [piece for piece in slices if piece.stream == stream]
    if not wanted:
        return None
    if not storage.is_remote(wanted[0].file):
        return pa.concat_tables(map(Slice.table, wanted))
    with ThreadPoolExecutor(storage.READS_AT_ONCE) as threads:
        return pa.concat_tables(threads.map(Slice.table, wanted))
