"""Finds where other files go on from code like that before the cursor.

Each pair of neighbouring words before the cursor is looked up. A line that has the pair votes for the line as far
below it as the cursor is below the pair. Rare pairs count most, and so do those nearest to the cursor.
"""

import numpy as np

from fimbeam.transforms.objectives.completion.arrays import Postings, elected, ranges
from fimbeam.transforms.objectives.completion.cursors import COPY, OWN, Cursors, Distances, Passages
from fimbeam.transforms.objectives.completion.words import Words

_PAIRS = 24
_COMMONEST = 120
"""A pair on more lines than this says little, and is slow to look up."""
_STEP = 3
"""Votes for so many lines are counted together."""
_LINES = 12
_CANDIDATES = 12
_ODD = 0x61C88647


class Similar:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._lines = np.arange(len(words.files), dtype=np.int32).repeat(np.diff(words.by_line))
        self._pairs = (np.roll(words.ids, 1) * _ODD + words.ids) & 0x7FFFFFFF
        self._postings = Postings(self._pairs, self._lines)

    def to(self, cursors: Cursors, distances: Distances) -> Passages:
        words = self._words
        holes, query = ranges(np.clip(cursors.at - _PAIRS, cursors.file_start + 1, cursors.at), cursors.at)
        pairs, found = self._postings.find(self._pairs[query], _COMMONEST)
        rarity = np.log1p(len(words.files) / np.bincount(pairs, minlength=len(query)).clip(1))
        weights = rarity / (cursors.at[holes] - query + 3)
        shifts = cursors.lines[holes] - self._lines[query]

        steps = np.minimum(found + shifts[pairs], len(words.files) - 1) // _STEP
        distance = distances.between(cursors.files[holes][pairs], words.files[steps * _STEP])
        allowed = (distance != OWN) & (distance != COPY)
        pairs = pairs[allowed]
        holes, steps = elected(holes[pairs], steps[allowed], weights[pairs], _CANDIDATES)

        lines = steps * _STEP
        files = words.files[lines]
        first_lines = np.maximum(lines - 1, words.first_lines[files])
        return Passages(holes, first_lines, np.minimum(first_lines + _LINES, words.first_lines[files + 1]) - 1)
