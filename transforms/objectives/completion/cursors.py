"""A batch of holes, as the searches for context see it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.words import Words

OWN, BESIDE, ELSEWHERE, HIDDEN = -1, 10_000, 10_001, 10_002
"""How far another file is from a hole's. For one that it imports, this is the place among its imports."""


class Query(NamedTuple):
    file: int
    hole: Hole
    window: tuple[int, int]
    """The stretch of the file that the prompt shows."""


class Cursors:
    """Arrays have a value for each hole. Most are numbers of words, and rise in the order in which they stand here."""

    def __init__(self, queries: Sequence[Query], words: Words) -> None:
        self.queries = queries
        self.files = np.array([query.file for query in queries])
        self.lines = words.first_lines[self.files] + [query.hole.line for query in queries]
        offsets = np.array([(0, top, it.start, it.end, it.untyped[1], bottom) for _, it, (top, bottom) in queries])
        places = np.maximum.accumulate(words.before(self.files, offsets.T))
        self.file_start, self.window_start, self.at, self.middle_end, self.resumed, self.window_end = places
        self.file_end = words.by_line[words.first_lines[self.files + 1]]


class Distances:
    """From the files of some holes to all files."""

    def __init__(
        self, files: Any, imports: Mapping[int, Sequence[int]], folders: Any, hidden: Callable[[int], Any]
    ) -> None:
        """`hidden` flags the files that give no snippet to a file."""
        self._own = np.unique(files)
        self._table = np.where(folders[self._own, None] == folders, np.int16(BESIDE), np.int16(ELSEWHERE))
        for row, file in zip(self._table, self._own.tolist(), strict=True):
            row[imports[file]] = np.arange(len(imports[file]))
            row[hidden(file)] = HIDDEN
            row[file] = OWN
        self._rows = np.zeros(len(folders), np.intp)
        self._rows[self._own] = np.arange(len(self._own))

    def between(self, files: Any, others: Any) -> Any:
        return self._table[self._rows[files], others]


class Passages(NamedTuple):
    """For the holes of a batch in turn, and the best of each first. Lines are numbered as `Words` does."""

    holes: Any
    first_lines: Any
    last_lines: Any
