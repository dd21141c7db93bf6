"""A stage, and what each of its tasks is given: the messages of one key, and somewhere to send its own."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine.channel import Channel, Key, Message
from fimbeam.transforms.engine.files import Slice, gather, serialize, work_file
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.sizes import stretch_bytes
from fimbeam.transforms.engine.tally import Tally

T = TypeVar("T")
Channels = Sequence[Channel[Any]]
_FILE_BYTES = 32 * MIB


class Inputs:
    """A task's values by channel, in an order that follows from their content."""

    def __init__(self, channels: Channels, messages: Sequence[Message]) -> None:
        self.key = messages[0].key
        self._values = {
            channel.name: sorted((channel.value(it) for it in messages if it.channel == channel.name), key=repr)
            for channel in channels
        }

    def __getitem__(self, channel: Channel[T]) -> list[T]:
        return self._values[channel.name]

    def __repr__(self) -> str:
        return repr((self.key, self._values))

    def table(self, channel: Channel[Slice]) -> pa.Table:
        return gather(self[channel])


@dataclass
class Result:
    key: Key
    """The task's name."""
    messages: list[Message]
    tally: Tally


class Output:
    def __init__(self, work: str, name: str = "") -> None:
        self.work = work
        self.name = name or uuid.uuid4().hex
        """Unique to this task and its inputs."""
        self.tally = Tally()
        self._messages: list[Message] = []
        self._begin_file()

    def send(self, channel: Channel[T], key: Key, value: T) -> None:
        self._messages.append(channel.message(key, value))

    def store(self, table: pa.Table) -> Slice:
        # Text is worth compressing. Ids are read back once, and soon.
        has_text = "text" in table.column_names
        buffer = serialize(table, compress=has_text)
        return self.store_bytes(buffer, table.nbytes if has_text else buffer.size)

    def store_bytes(self, data: bytes | pa.Buffer, size: int = 0) -> Slice:
        """The slice can be read once the task has finished."""
        stored = Slice(xxhash.xxh3_128_hexdigest(data), self._file, self._offset, len(data), size or len(data))
        self._buffers.append(data)
        self._offset += len(data)
        if self._offset >= _FILE_BYTES:
            self.flush()
        return stored

    def scatter(self, channel: Channel[Slice], route: Route, table: pa.Table, hops: int | None = None) -> None:
        """Sends each row towards the bucket of its `hash` column."""
        if not table.num_rows:
            return
        hops = route.passes - 1 if hops is None else hops
        width = route.width(hops)
        groups = route.bucket(table[HASH].to_numpy()) // np.uint64(width)
        for group, piece in self.store_groups(table, groups):
            # A group of several buckets is shared among as many tasks, so that none gets more than a bucket's bytes.
            lanes = min(width, route.buckets - group * width)
            self.send(channel, Key(route.name, group, hash64(self.name, group) % lanes), replace(piece, hops=hops))

    def store_groups(self, table: pa.Table, groups: NDArray[Any]) -> Iterator[tuple[int, Slice]]:
        """A slice for each number in `groups`, which has one for each row."""
        table = table.combine_chunks()
        if (groups[:-1] > groups[1:]).any():
            table = table.take(np.argsort(groups, kind="stable"))
        found, counts = np.unique(groups, return_counts=True)
        bounds = [0, *counts.cumsum().tolist()]
        sizes = stretch_bytes(table, bounds)
        for group, (start, end), size in zip(found.tolist(), pairwise(bounds), sizes, strict=True):
            yield group, replace(self.store(table[start:end]), size=size, rows=end - start)

    def include(self, other: "Output") -> None:
        """Takes over all that the other has sent and counted. Until then, that is no part of the task's result."""
        result = other.finish()
        self._messages += result.messages
        self.tally.add(result.tally)

    def finish(self) -> Result:
        self.flush()
        return Result(Key(self.name), self._messages, self.tally)

    def flush(self) -> None:
        """Writes what has been stored, and so frees its memory."""
        if self._buffers:
            storage.write(self._file, *self._buffers)
            self._begin_file()

    def _begin_file(self) -> None:
        # A name of its own, so that two workers that run one task cannot harm each other.
        self._file = work_file(self.work, uuid.uuid4().hex)
        self._buffers: list[Any] = []
        self._offset = 0


class Stage(Protocol):
    """A frozen dataclass, whose `repr` shows all that decides a task's result beside its inputs."""

    takes: Any
    gives: Any
    """Each is a tuple of channels."""
    activity: str
    """What its time is put down to."""

    def __call__(self, inputs: Inputs, output: Output) -> None: ...


@dataclass
class Relay:
    """One more pass of the shuffle."""

    takes: Channels
    gives: Channels
    routes: dict[str, Route]
    activity = "shuffle"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for channel in self.takes:
            if moving := [piece for piece in inputs[channel] if piece.hops]:
                output.scatter(channel, self.routes[inputs.key.name], gather(moving), moving[0].hops - 1)
            for piece in inputs[channel]:
                if not piece.hops:
                    output.send(channel, inputs.key, piece)
