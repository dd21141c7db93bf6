"""How rows reach their bucket: in one pass, or in several when one would cut a file into too many slices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.engine.channel import Key

HASH = "hash"
"""The uint64 column that places a row."""


@dataclass(frozen=True)
class Route:
    """Buckets are equal ranges of the hash. Each pass narrows a row's range by at most `fan_out` times."""

    name: str
    buckets: int
    fan_out: int = 128

    @property
    def passes(self) -> int:
        return next(count for count in range(1, 65) if self.fan_out**count >= self.buckets)

    def width(self, hops: int) -> int:
        """How many buckets travel together while `hops` passes remain."""
        base = next(base for base in range(1, self.fan_out + 1) if base**self.passes >= self.buckets)
        return int(base**hops)

    def bucket(self, hashes: NDArray[np.uint64]) -> NDArray[Any]:
        return (hashes >> np.uint64(32)) * np.uint64(self.buckets) >> np.uint64(32)

    def key_of(self, value: int) -> Key:
        """The key at which rows with this hash arrive. A message that is given it joins them there."""
        return Key(self.name, int(self.bucket(np.array([value], np.uint64))[0]))
