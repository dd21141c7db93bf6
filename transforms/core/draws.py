"""Every random choice, derived from hashes alone, so that no upgrade or schedule can change one."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray

T = TypeVar("T")
_GOLDEN = 0x9E3779B97F4A7C15
_MASK = (1 << 64) - 1


def hash64(*parts: str | int) -> int:
    """An unsigned 64-bit hash of the parts."""
    return xxhash.xxh3_64_intdigest("\0".join(map(str, parts)).encode())


def scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output function: a bijection that spreads every input bit over the result."""
    values = values ^ (values >> np.uint64(30))
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(27)
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> np.uint64(31)
    return values


class Draws:
    """A SplitMix64 stream named by its parts: the run's seed, a purpose, a document id, a chunk, an epoch."""

    def __init__(self, *parts: str | int) -> None:
        self._state = hash64(*parts)

    def bits(self) -> int:
        value = self._state = (self._state + _GOLDEN) & _MASK
        value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9 & _MASK
        value = (value ^ (value >> 27)) * 0x94D049BB133111EB & _MASK
        return value ^ (value >> 31)

    def uniform(self) -> float:
        """A number from 0 up to, but never, 1."""
        return (self.bits() >> 11) / (1 << 53)

    def uniforms(self, count: int) -> NDArray[np.float64]:
        """What `count` calls of `uniform` would give."""
        states = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(_GOLDEN) + np.uint64(self._state)
        self._state = (self._state + count * _GOLDEN) & _MASK
        return (scramble(states) >> np.uint64(11)) / float(1 << 53)

    def below(self, bound: int) -> int:
        return self.bits() * bound >> 64

    def chance(self, probability: float) -> bool:
        return self.uniform() < probability

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, weights: Mapping[str, float]) -> str:
        """One name, in proportion to its weight, whatever the order in which the names are listed."""
        names = sorted(name for name, weight in weights.items() if weight > 0)
        point = self.uniform() * sum(weights[name] for name in names)
        for name in names:
            point -= weights[name]
            if point < 0:
                return name
        return names[-1]

    def permutation(self, count: int) -> NDArray[np.intp]:
        return np.argsort(self.uniforms(count), kind="stable")
