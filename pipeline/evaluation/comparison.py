"""Whether two models differ by more than chance: a paired bootstrap over commits, or else over files."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import Draws

FEWEST_GROUPS = 20
"""With fewer, a bootstrap's interval is too narrow."""
_FEWEST_DIFFERING = 6
"""Five groups all fall the same way by chance once in 16 times."""
_RESAMPLES = 2000

Group = tuple[str, str]
Verdict = Literal["better", "worse", "unclear", "too_few"]


class Difference(NamedTuple):
    difference: float
    interval: tuple[float, float] | None
    verdict: Verdict


def compare(gains: Sequence[float], groups: Sequence[Group]) -> Difference:
    """`gains` says by how much the later model's mark for each hole exceeds the first's."""
    if not gains:
        return Difference(0, None, "too_few")
    numbers = {group: number for number, group in enumerate(sorted(set(groups)))}
    places = [numbers[group] for group in groups]
    sums, sizes = np.bincount(places, gains), np.bincount(places)
    mean = float(sums.sum() / sizes.sum())
    if len(numbers) < FEWEST_GROUPS:
        return Difference(mean, None, "too_few")
    low, high = _interval(sums, sizes)
    if low <= 0 <= high or np.count_nonzero(sums) < _FEWEST_DIFFERING:
        return Difference(mean, (low, high), "unclear")
    return Difference(mean, (low, high), "better" if low > 0 else "worse")


def sentence(name: str, first: str, exact: Difference, groups: int, unit: str) -> str:
    points = f"{exact.difference * 100:+.1f} points of exact match"
    if not exact.interval:
        return (
            f"{name} has {points} against {first}. There is no telling whether that is real: "
            f"it takes {FEWEST_GROUPS} {unit}s, and the examples come from {groups}."
        )
    low, high = (f"{bound * 100:+.1f}" for bound in exact.interval)
    finding = "That could be chance." if exact.verdict == "unclear" else f"It is really {exact.verdict}."
    return f"{name} has {points} against {first} (95% interval {low} to {high}, by {unit}). {finding}"


def _interval(sums: NDArray[np.number], sizes: NDArray[np.number]) -> tuple[float, float]:
    draws, count = Draws("bootstrap"), len(sums)
    resamples = ((draws.uniforms(count) * count).astype(np.intp) for _ in range(_RESAMPLES))
    low, high = np.quantile([sums[drawn].sum() / sizes[drawn].sum() for drawn in resamples], [0.025, 0.975])
    return float(low), float(high)
