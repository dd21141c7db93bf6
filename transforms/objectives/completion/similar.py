"""Finds where other files go on from code like that around the cursor.

Each pair of neighbouring words around the cursor is looked up. A line that has the pair votes for the line as far
below it as the cursor is below the pair. Rare pairs count most, and so do those nearest to the cursor.
"""

import numpy as np

from fimbeam.transforms.objectives.completion.arrays import Postings, elected, two_ranges
from fimbeam.transforms.objectives.completion.cursors import HIDDEN, OWN, Cursors, Distances, Passages
from fimbeam.transforms.objectives.completion.words import Words

_PAIRS_BEFORE, _PAIRS_AFTER = 20, 8
_AFTER_GAP = 2
"""A pair after the cursor counts as so many times further from it."""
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
        before = np.clip(cursors.at - _PAIRS_BEFORE, cursors.file_start + 1, cursors.at), cursors.at
        after = (np.minimum(cursors.resumed + 1 + count, cursors.file_end) for count in (0, _PAIRS_AFTER))
        holes, query = two_ranges(before, tuple(after))
        is_after = query >= cursors.at[holes]
        gaps = np.where(is_after, _AFTER_GAP * (query - cursors.resumed[holes] + 3), cursors.at[holes] - query + 3)
        pairs, found = self._postings.find(self._pairs[query], _COMMONEST)
        rarity = np.log1p(len(words.files) / np.bincount(pairs, minlength=len(query)).clip(1))
        weights = rarity / gaps
        # Pairs after the cursor count from the last line that is left out.
        cursor_lines = np.where(is_after, self._lines[cursors.resumed - 1][holes], cursors.lines[holes])
        shifts = cursor_lines - self._lines[query]

        steps = np.clip(found + shifts[pairs], 0, len(words.files) - 1) // _STEP
        distance = distances.between(cursors.files[holes][pairs], words.files[steps * _STEP])
        allowed = (distance != OWN) & (distance != HIDDEN)
        pairs = pairs[allowed]
        holes, steps = elected(holes[pairs], steps[allowed], weights[pairs], _CANDIDATES)

        lines = steps * _STEP
        files = words.files[lines]
        first_lines = np.maximum(lines - 1, words.first_lines[files])
        return Passages(holes, first_lines, np.minimum(first_lines + _LINES, words.first_lines[files + 1]) - 1)
