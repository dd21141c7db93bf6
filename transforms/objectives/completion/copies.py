"""Finds the files that are nearly copies of one. Deduplication may have kept them, and they give its holes away."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.objectives.completion.arrays import Postings
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Words

_SHARED = 0.5
"""Of the shorter file's distinct lines of code."""


class Copies:
    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        # A line is known by its words, so indentation and punctuation do not tell copies apart.
        marks = scramble(np.arange(1, len(words.spellings) + 1, dtype=np.uint64))[words.ids]
        sums = np.diff(np.append(np.uint64(0), marks.cumsum())[words.by_line])
        has_code = np.concatenate([source.lines.has_code for source in sources])
        lines, files = (sums[has_code] >> np.uint64(33)).astype(np.int64), words.files[has_code]
        self._files_of, self._lines_of = Postings(lines, files), Postings(files, lines)
        self._sizes = np.bincount(self._lines_of.find(np.arange(len(sources)))[0], minlength=len(sources))

    def of(self, file: int) -> Any:
        """A flag for each file."""
        _, lines = self._lines_of.find([file])
        _, others = self._files_of.find(lines)
        shared = np.bincount(others, minlength=len(self._sizes))
        return (shared > 0) & (shared >= _SHARED * np.minimum(self._sizes, self._sizes[file]))
