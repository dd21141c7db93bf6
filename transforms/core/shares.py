"""Shares a number out in proportion to weights, so that the shares add up to that very number."""

from collections.abc import Iterable, Iterator

from fimbeam.transforms.core.draws import Draws


def even_shares(count: int, weights: Iterable[int], total: int, draws: Draws, reach: int = 0) -> Iterator[int]:
    """The weights lie end to end from `reach`, and `count` points fall at even steps along the `total`."""
    first_step = draws.below(total)
    for weight in weights:
        before, reach = reach, reach + weight
        yield (reach * count + first_step) // total - (before * count + first_step) // total
