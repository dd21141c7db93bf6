"""What the masking objectives share."""

from typing import Any

import numpy as np

from fimbeam.transforms.core.draws import Draws


def partition(total: int, count: int, draws: Draws) -> Any:
    """`count` lengths of at least 1 that sum to `total`, with every such list equally likely."""
    cuts = np.sort(draws.permutation(total - 1)[: count - 1]) + 1
    return np.diff([0, *cuts.tolist(), total])


def some_units(lengths: Any, budget: int, draws: Draws) -> Any:
    """Which units (words, lines) to mask: in random order, each one that still fits the budget of tokens."""
    chosen = np.zeros(len(lengths), bool)
    order = draws.permutation(len(lengths))
    for unit, length in zip(order.tolist(), lengths[order].tolist(), strict=True):
        if length <= budget:
            chosen[unit] = True
            if not (budget := budget - length):
                break
    if len(order) and not chosen.any():
        chosen[np.argmin(lengths)] = True
    return chosen
