"""Finds where other files go on from code like that before the cursor.

Each pair of neighbouring words before the cursor is looked up. A line that has the pair votes for the line as far
below it as the cursor is below the pair. Rare pairs count most, and so do those nearest to the cursor.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fimbeam.transforms.objectives.completion.words import Postings, Words, starts_run

_PAIRS = 16
_NEARNESS = 1 / (np.arange(_PAIRS, 0, -1) + 3)
_COMMONEST = 200
"""A pair on more lines than this says little, and is slow to look up."""
_STEP = 3
"""Votes for so many lines are counted together."""
_ABOVE, _BELOW = 1, 11
_CANDIDATES = 20
_ODD = 0x9E3779B1


class Passage(NamedTuple):
    file: int
    first_line: int
    last_line: int


class Similar:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._lines = np.arange(len(words.files)).repeat(np.diff(words.by_line))
        terms = 1 << len(words.ids).bit_length()
        self._pairs = (np.roll(words.ids, 1).astype(np.int64) * _ODD + words.ids) & (terms - 1)
        self._postings = Postings.of(self._pairs, self._lines, terms)

    def to(self, before: range, line: int, barred: Any) -> Iterator[Passage]:
        """The best first. `before` has the file's words up to the cursor, and `barred` a flag for each file."""
        words, (bounds, _) = self._words, self._postings
        query = slice(max(before.start + 1, before.stop - _PAIRS), before.stop)
        pairs = self._pairs[query]
        counts = bounds[pairs + 1] - bounds[pairs]
        # A pair that is on one line alone is on the query's own.
        telling = np.flatnonzero((counts > 1) & (counts <= _COMMONEST))
        if not len(telling):
            return
        found, counts = self._postings.gather(pairs[telling])
        weights = np.log1p(len(words.files) / counts) * _NEARNESS[telling + (_PAIRS - len(pairs))]
        voted = np.minimum(found + (line - self._lines[query][telling]).repeat(counts), len(words.files) - 1)
        allowed = ~barred[words.files[voted]]
        for best in _most_voted(voted[allowed], weights.repeat(counts)[allowed]):
            file = words.files.item(best)
            start, end = words.first_lines.item(file), words.first_lines.item(file + 1)
            yield Passage(file, max(best - _ABOVE, start) - start, min(best + _BELOW, end - 1) - start)


def _most_voted(lines: Any, weights: Any) -> list[int]:
    """The first voted line of each of the best steps."""
    order = lines.argsort(kind="stable")
    lines = lines[order]
    firsts = np.flatnonzero(starts_run(lines // _STEP))
    votes = np.add.reduceat(weights[order], firsts)
    best: list[int] = lines[firsts[(-votes).argsort(kind="stable")[:_CANDIDATES]]].tolist()
    return best
