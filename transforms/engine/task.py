"""A task turns slices into slices and commits the result, so that a retry or a rerun finds it done.

Work files are named by their content, and a commit by its task and inputs. Old work can therefore never be taken
for new, and two workers that run one task cannot harm each other.
"""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import msgspec
import numpy as np
import pyarrow as pa
import xxhash

from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.slices import Slice, gather, serialize
from fimbeam.transforms.engine.tally import Tally, Written

_FILE_BYTES = 32 * MIB


@dataclass
class Result:
    slices: list[Slice] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)


class Output:
    """Where a task puts its tables and counts."""

    def __init__(self, work: str, name: str) -> None:
        self.name = name
        """Unique to this task and its inputs."""
        self.tally = Tally()
        self.work = work
        self._slices: list[Slice] = []
        self._waiting: list[Slice] = []
        self._buffers: list[pa.Buffer] = []
        self._offset = 0

    def put(self, key: str, stream: str, table: pa.Table, *, part: str = "", size: int = 0, hops: int = 0) -> None:
        """Sends a whole table to the task that gets `key`."""
        # Text is worth compressing. Ids are read back once, and soon.
        buffer = serialize(table, compress := "text" in table.column_names)
        digest = xxhash.xxh3_128_hexdigest(buffer)
        size = size or (table.nbytes if compress else buffer.size)
        self._waiting.append(Slice(key, stream, part, digest, "", self._offset, buffer.size, size, hops))
        self._buffers.append(buffer)
        self._offset += buffer.size
        if self._offset >= _FILE_BYTES:
            self._flush()

    def scatter(self, route: Route, stream: str, table: pa.Table, hops: int | None = None) -> None:
        """Sends each row towards the bucket of its `hash` column."""
        if not table.num_rows:
            return
        hops = route.passes - 1 if hops is None else hops
        width = route.width(hops)
        groups = route.bucket(table[HASH].to_numpy()) // np.uint64(width)
        table = table.combine_chunks()
        if (groups[:-1] > groups[1:]).any():
            table = table.take(np.argsort(groups, kind="stable"))
        found, counts = np.unique(groups, return_counts=True)
        for group, end, count in zip(found.tolist(), counts.cumsum().tolist(), counts.tolist(), strict=True):
            # A group of several buckets is shared among as many tasks, so that none gets more than a bucket's bytes.
            lanes = min(width, route.buckets - group * width)
            self.put(route.key(group, hash64(self.name, group) % lanes), stream, table[end - count : end], hops=hops)

    def forward(self, piece: Slice, key: str) -> None:
        """Passes a slice on, unread, to the task that gets `key`."""
        self._slices.append(replace(piece, key=key))

    def publish(self, folder: str, number: int, suffix: str, data: Any, rows: int, tokens: int = 0) -> None:
        """Stores a buffer that is to become the data set's `folder/part-<number><suffix>`."""
        sha256 = hashlib.sha256(data).hexdigest()
        location = storage.join(self.work, "shards", f"{folder.replace('/', '-')}-{number}-{sha256[:32]}{suffix}")
        storage.write(location, data)
        self.tally.files.append(Written(folder, number, suffix, location, len(data), sha256, rows, tokens))

    def finish(self) -> Result:
        self._flush()
        return Result(self._slices, self.tally)

    def _flush(self) -> None:
        if self._buffers:
            file = _data_path(self.work, "".join(piece.digest for piece in self._waiting).encode())
            storage.write(file, *self._buffers)
            self._slices += [replace(piece, file=file) for piece in self._waiting]
            self._waiting, self._buffers, self._offset = [], [], 0


class Task(Protocol):
    """A frozen dataclass, whose `repr` shows everything but the slices that decides its result."""

    def __call__(self, slices: list[Slice], output: Output) -> None: ...


def run_task(task: Task, work: str, slices: list[Slice]) -> Result:
    """The task's committed result for these slices, computed now unless it is already there."""
    slices = sorted(slices)
    inputs = [(piece.key, piece.stream, piece.part, piece.digest, piece.hops) for piece in slices]
    name = xxhash.xxh3_128_hexdigest(repr((task, work)).encode() + msgspec.json.encode(inputs))
    commit = storage.join(work, "done", name[:2], name)
    if storage.is_file(commit):
        result = msgspec.json.decode(storage.read(commit), type=Result)
        result.tally.effort = {"tasks/reused": 1}
        return result
    output = Output(work, name)
    task(slices, output)
    output.tally.spend("tasks/run", 1)
    result = output.finish()
    storage.write(commit, msgspec.json.encode(result))
    return result


def store(work: str, data: bytes) -> str:
    """Writes a work file that is named by its content, and returns its path."""
    path = _data_path(work, data)
    storage.write(path, data)
    return path


def _data_path(work: str, content: bytes) -> str:
    name = xxhash.xxh3_128_hexdigest(content)
    return storage.join(work, "data", name[:2], name)


@dataclass(frozen=True)
class Relay:
    """One more pass of the shuffle."""

    routes: tuple[Route, ...]

    def __call__(self, slices: list[Slice], output: Output) -> None:
        route = next(route for route in self.routes if slices[0].key.rsplit("/", 2)[0] == route.name)
        with output.tally.timing("shuffle"):
            for stream in sorted({piece.stream for piece in slices}):
                output.scatter(route, stream, gather(slices, stream), hops=slices[0].hops - 1)
