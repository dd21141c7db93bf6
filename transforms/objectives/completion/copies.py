"""Finds the files that are nearly copies of one. Deduplication may have kept them, and they give its holes away."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Postings, Words

_SHARED = 0.5
"""Of the shorter file's distinct lines of code."""


class Copies:
    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        # A line is known by its words, so indentation and punctuation do not tell copies apart.
        marks = scramble(np.arange(1, len(words.spellings) + 1, dtype=np.uint64))[words.ids]
        sums = np.diff(np.append(np.uint64(0), marks.cumsum())[words.by_line])
        counted = np.concatenate([it.weights >= max(it.weights.max(), 1) for it in sources])
        files = words.files[counted]
        distinct, lines = np.unique(sums[counted], return_inverse=True)
        self._files_of = Postings.of(lines, files, len(distinct))
        self._lines_of = Postings.of(files, lines, len(sources))
        self._sizes = np.diff(self._lines_of.bounds)

    def of(self, file: int) -> NDArray[np.bool_]:
        """A flag for each file. Its own is set."""
        bounds, lines = self._lines_of
        others, _ = self._files_of.gather(lines[bounds[file] : bounds[file + 1]])
        shared = np.bincount(others, minlength=len(self._sizes))
        least = np.maximum(_SHARED * np.minimum(self._sizes, self._sizes[file]), 1)
        flags: NDArray[np.bool_] = shared >= least
        flags[file] = True
        return flags
