"""Cuts the buckets of the shuffle that are too large for one shard.

Buckets are planned from the text, before anything is encoded. Padding, context, many columns or a small vocabulary can
make their rows thousands of times larger, which shows only once the rows are there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import HASH, Inputs, Output, Route, Slice
from fimbeam.transforms.engine.files import gather
from fimbeam.transforms.staging.part import EXAMPLES
from fimbeam.transforms.write.records import RECORDS

_HELD_BYTES = 8 * MIB


@dataclass(frozen=True)
class ShardLimit:
    most: int
    """A bucket of more bytes is cut."""
    each: int
    """The bytes of the shards that it is cut into: from this much to twice as much."""
    row_bytes: int = 0
    """What the shortest row takes once it is padded."""

    def shards(self, slices: Sequence[Slice]) -> int:
        rows = sum(piece.rows for piece in slices)
        size = max(sum(piece.size for piece in slices), rows * self.row_bytes)
        return max(1, size // self.each) if size > self.most else 1


@dataclass(frozen=True)
class CutShards:
    """Each shard gets an equal part of its bucket's hashes, so the shards stay one shuffle. Its number is the lane."""

    routes: dict[str, Route]
    limits: dict[str, ShardLimit]
    """Both are by the data set's folders."""
    takes, gives, activity = (EXAMPLES, RECORDS), (EXAMPLES, RECORDS), "write"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        channel, key = EXAMPLES if inputs[EXAMPLES] else RECORDS, inputs.key
        shards = self.limits[key.name].shards(inputs[channel])
        if shards == 1:
            for piece in inputs[channel]:
                output.send(channel, key, piece)
            return
        finer = replace(self.routes[key.name], buckets=self.routes[key.name].buckets * shards)
        for table in map(gather, _handfuls(inputs[channel])):
            for lane, piece in output.store_groups(table, finer.bucket(table[HASH].to_numpy()) % shards):
                output.send(channel, key._replace(lane=lane), piece)
            output.flush()


def _handfuls(slices: Sequence[Slice]) -> Iterator[list[Slice]]:
    held: list[Slice] = []
    size = 0
    for piece in slices:
        if held and size + piece.size > _HELD_BYTES:
            yield held
            held, size = [], 0
        held.append(piece)
        size += piece.size
    yield held
