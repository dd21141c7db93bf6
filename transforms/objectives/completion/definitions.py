"""Where the names of a group of files are defined. A name is known by the number of its spelling."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fimbeam.transforms.objectives.completion.arrays import Postings, places_in_runs, starts_run
from fimbeam.transforms.objectives.completion.cursors import ELSEWHERE, OWN, Distances
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Words
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.syntax.symbols import defined_names, outside_bodies

IN_OWN_FILE, UNRESOLVED = -1, -2
_PASSAGE_LINES = 6
_SHORTEST_NAME = 3
_MOST_DEFINITIONS = 200
"""A name with more says nothing of any one file."""
_RIVALS = 3
"""A name that neither an imported file nor the folder defines is resolved only if it has so few definitions."""
_COMPLETIONS = 100


class Definitions:
    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        self._words = words
        outside = list(map(_declaring_lines, sources))
        offsets = np.array(
            [at for source, own in zip(sources, outside, strict=True) for at in defined_names(source.lines, own)],
            np.int64,
        )
        lines = np.flatnonzero(np.concatenate(outside))
        self.files = words.files[lines]
        self.first_lines, self.last_lines = _passages(lines, self.files)
        """For each line that may define a name, its file and its passage."""
        named = np.flatnonzero(offsets >= 0)
        places = words.before(self.files[named], offsets[named])
        telling = words.ends[places] - words.starts[places] >= _SHORTEST_NAME
        names = words.ids[places[telling]]
        self._by_name = Postings(names, named[telling])
        counts = np.bincount(names, minlength=len(words.spellings))
        self.is_defined = (counts > 0) & (counts <= _MOST_DEFINITIONS)

    def resolve(self, files: Any, names: Any, distances: Distances) -> Any:
        """The definition that each file means by a name: in a file that it imports, or else in its own folder.

        That is its package in Go and Java. The names must be defined.
        """
        asked, definitions = self._by_name.find(names)
        ranked = distances.between(files[asked], self.files[definitions]).astype(np.int64) << 32 | definitions
        nearest = np.minimum.reduceat(ranked, np.flatnonzero(starts_run(asked)))
        distance = nearest >> 32
        is_known = distance < ELSEWHERE + (np.bincount(asked) <= _RIVALS)
        return np.where(distance == OWN, IN_OWN_FILE, np.where(is_known, nearest & 0xFFFFFFFF, UNRESOLVED))

    def beginning_with(self, letters: bytes) -> list[int]:
        spellings, names = self._alphabetical
        first = bisect_left(spellings, letters)
        return names[first : bisect_left(spellings, letters + b"\xff", first, min(first + _COMPLETIONS, len(names)))]

    @cached_property
    def _alphabetical(self) -> tuple[list[bytes], list[int]]:
        names = np.flatnonzero(self.is_defined)
        spellings = self._words.spellings.take(names)
        order = pc.sort_indices(spellings)
        return spellings.take(order).to_pylist(), names[order.to_numpy()].tolist()


def _declaring_lines(source: Source) -> Any:
    if source.document.language not in GRAMMARS:
        return np.zeros(len(source.lines), np.bool_)
    return outside_bodies(source.lines, Outline.unpack(source.document.outline))


def _passages(lines: Any, files: Any) -> tuple[Any, Any]:
    """The first and last line of each one's passage: a few lines with no body, comment or blank line between them."""
    # Lines that follow each other lie equally far from their places in the list.
    runs = lines - np.arange(len(lines)) + files
    first_lines = lines - places_in_runs(runs) % _PASSAGE_LINES
    return first_lines, np.minimum(first_lines + _PASSAGE_LINES - 1, lines[runs.searchsorted(runs, "right") - 1])
