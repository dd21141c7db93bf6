"""How many tokens to take from each cell of a table of languages by inputs, for a budget and shares of both.

A list of shares adds up to 1. Its last one is that of all that the recipe does not name.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.float64]
_ROUNDS = 200
_HALVINGS = 24
_TOLERANCE = 0.002
_TINY = 1e-9


def amounts(supply: Tokens, languages: Sequence[float], inputs: Sequence[float], budget: int) -> Tokens:
    """Without a budget, it takes as much as the shares allow."""
    shares = np.array(languages), np.array(inputs)
    supply = supply * np.outer(shares[0] > 0, shares[1] > 0)
    if not supply.any():
        return supply
    return _fitted(supply, shares, min(budget, supply.sum()) or _largest(supply, shares))


def _largest(supply: Tokens, shares: Sequence[Tokens]) -> float:
    """The most tokens that have these shares. Those of which there is nothing at all cannot count."""
    margins = _margins(supply)
    possible = [_shared_out(1, own, np.sign(margin)) for own, margin in zip(shares, margins, strict=True)]

    def fits(total: float) -> bool:
        taken = _margins(_fitted(supply, shares, total))
        return all(np.allclose(got, own * total, _TOLERANCE) for got, own in zip(taken, possible, strict=True))

    high = min((margin[own > 0] / own[own > 0]).min() for own, margin in zip(possible, margins, strict=True))
    # The two lists together may ask for more of one cell than it has, or contradict each other.
    low = supply[supply > 0].min()
    if fits(high) or not fits(low):
        return float(high)
    for _ in range(_HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if fits(middle) else (low, middle)
    return float(low)


def _fitted(supply: Tokens, shares: Sequence[Tokens], total: float) -> Tokens:
    """Iterative proportional fitting, in which no cell gives more than it has."""
    targets = [_shared_out(total, own, margin) for own, margin in zip(shares, _margins(supply), strict=True)]
    wanted = supply * total / supply.sum()
    for _ in range(_ROUNDS):
        for axis, target in enumerate(targets):
            taken = _margins(np.minimum(wanted, supply))[axis]
            wanted = wanted * np.expand_dims(target / np.maximum(taken, _TINY), 1 - axis)
            wanted = np.minimum(wanted, supply / _TINY)
    fitted: Tokens = np.minimum(wanted, supply)
    # Where the two lists cannot both hold, the total still does.
    room = supply - fitted
    fitted += room * np.clip((total - fitted.sum()) / max(room.sum(), _TINY), 0, 1)
    return np.minimum(fitted, supply, out=fitted)


def _shared_out(total: float, shares: Tokens, supply: Tokens) -> Tokens:
    """What one share lacks is made up from the unnamed rest, and then from the others in proportion."""
    taken: Tokens = np.minimum(shares * total, supply)
    taken[-1] = min(total - taken[:-1].sum(), supply[-1])
    for _ in shares:
        if (open_shares := shares * (taken < supply)).any():
            taken = np.minimum(taken + (total - taken.sum()) * open_shares / open_shares.sum(), supply)
    return taken


def _margins(table: Tokens) -> tuple[Tokens, Tokens]:
    return table.sum(axis=1), table.sum(axis=0)
