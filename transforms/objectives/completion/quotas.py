"""Shares the holes out among the files, in proportion to their code, so that they add up to the very number asked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.shares import even_shares
from fimbeam.transforms.objectives.completion.source import CODE_LINE

_LINES_PER_HOLE, _MOST_BY_DEFAULT = 5, 100_000
_MOST_PER_LINE = 4
"""A line has about twice as many places to pause. With all of them taken, the mix of kinds could not hold."""


@dataclass(frozen=True)
class Quota:
    """Of one split. Its files are laid end to end by weight, and holes fall on them at even steps."""

    holes: int
    weights: Mapping[int, int]
    """By the bucket of repos."""

    def shares(self, bucket: int, weights: Iterable[int], seed: int) -> Iterator[int]:
        """The holes of each of a bucket's files, which must come in a fixed order."""
        reach = sum(weight for other, weight in self.weights.items() if other < bucket)
        return even_shares(self.holes, weights, sum(self.weights.values()), Draws(seed, "holes"), reach)


def quotas(asked: int, weights: Mapping[str, Mapping[int, int]]) -> dict[str, Quota]:
    """By split. Held-out code gets holes as densely as training code does."""
    totals = {split: sum(own.values()) for split, own in weights.items() if any(own.values())}
    if not totals:
        return {}
    basis = totals.get("train") or sum(totals.values())
    usual = min(basis // (CODE_LINE * _LINES_PER_HOLE), _MOST_BY_DEFAULT)
    holes = min(asked or usual, basis * _MOST_PER_LINE // CODE_LINE)
    return {split: Quota(max(holes * total // basis, 1), weights[split]) for split, total in totals.items()}
