"""Look-ups and votes for many holes at once. One at a time, NumPy's calls would cost more than their work."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np


def ranges(starts: Any, ends: Any) -> tuple[Any, Any]:
    """Every number in each of the ranges, after the number of the range that it is in."""
    counts = ends - starts
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (ends - counts.cumsum()).repeat(counts)


def two_ranges(first: Sequence[Any], second: Sequence[Any]) -> tuple[Any, Any]:
    """`ranges`, where each owner has two."""
    owners, numbers = ranges(*(np.column_stack(bounds).ravel() for bounds in zip(first, second, strict=True)))
    return owners // 2, numbers


def starts_run(values: Any) -> Any:
    """Which of the values differ from the one before."""
    flags = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def elected(voters: Any, choices: Any, weights: Any, most: int) -> tuple[Any, Any]:
    """For each voter in turn, up to `most` of its choices whose weights add up to more than 0, the highest first."""
    ballots = voters << 32 | choices
    order = ballots.argsort(kind="stable")
    ballots = ballots[order]
    firsts = np.flatnonzero(starts_run(ballots))
    votes = np.add.reduceat(weights[order], firsts).astype(np.float32)
    ballots, votes = ballots[firsts[votes > 0]], votes[votes > 0]
    # The bits of a positive float are in the order of its value.
    ballots = ballots[((ballots >> 32 << 32) - votes.view(np.int32)).argsort(kind="stable")]
    voters = ballots >> 32
    leading = places_in_runs(voters) < most
    return voters[leading], ballots[leading] & 0xFFFFFFFF


def places_in_runs(values: Any) -> Any:
    """For each value, how many equal ones stand directly before it."""
    places = np.arange(len(values))
    return places - np.maximum.accumulate(places * starts_run(values))


class Postings:
    """For each term, the places that have it. Both are numbers below 2³¹."""

    def __init__(self, terms: Any, places: Any) -> None:
        entries = np.left_shift(terms, 32, dtype=np.int64)
        entries |= places
        entries.sort()
        self._entries = entries[starts_run(entries)]

    def find(self, terms: Any, most: int = sys.maxsize) -> tuple[Any, Any]:
        """Every place of each term that has at most so many, after the term's number in the list."""
        least = np.asarray(terms, np.int64) << 32
        starts, ends = self._entries.searchsorted(np.column_stack([least, least | 0xFFFFFFFF])).T
        numbers, entries = ranges(starts, np.where(ends - starts <= most, ends, starts))
        return numbers, self._entries[entries] & 0xFFFFFFFF
