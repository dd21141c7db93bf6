"""Chooses snippets as an editor can: from the text around the cursor, and never from the middle."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from posixpath import dirname
from typing import Any, NamedTuple

import numpy as np

from fimbeam.transforms.objectives.completion.arrays import places_in_runs
from fimbeam.transforms.objectives.completion.copies import Copies
from fimbeam.transforms.objectives.completion.cursors import Cursors, Distances, Passages, Query
from fimbeam.transforms.objectives.completion.definitions import Definitions
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.names import Names
from fimbeam.transforms.objectives.completion.similar import Similar
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.objectives.completion.words import Words

_DEFINITIONS_PER_SIMILAR = 3
_LONGEST_SNIPPET = 900
_TELLING_BYTES = 32

Stretch = tuple[int, int, int]
"""A file, and a start and an end in it."""
Related = Mapping[int, Sequence[int]]
"""Some other files, for each file that gets holes."""


class Offer(NamedTuple):
    snippets: Iterator[Snippet]
    """The most useful first."""
    needed: set[bytes]


class Library:
    """The files that the holes of one group may draw on. A file is known by its number among them."""

    def __init__(self, sources: Sequence[Source], imports: Related, visible: Related | None = None) -> None:
        """`imports` come nearest first. `visible` is for files of different commits, which must not see each other."""
        self._visible = visible
        self.sources = sources
        self._imports = imports
        self._folders = np.unique([dirname(source.document.path) for source in sources], return_inverse=True)[1]
        self._words = Words(sources)
        self._definitions = Definitions(sources, self._words)
        self._similar = Similar(self._words)
        self._copies = Copies(sources, self._words)

    def offers(self, queries: Sequence[Query]) -> Iterator[Offer]:
        cursors = Cursors(queries, self._words)
        distances = Distances(cursors.files, self._imports, self._folders, self._hidden)
        names = Names(cursors, self._words, self._definitions, distances)
        passages = _in_turns(names.completions(self.sources), names.likely(), self._similar.to(cursors, distances))
        by_hole = self._by_hole(passages, len(queries))
        for query, stretches, needed in zip(queries, by_hole, names.needed(), strict=True):
            yield Offer(self._snippets(stretches, _giveaway(self.sources[query.file].data, query.hole)), needed)

    def _hidden(self, file: int) -> Any:
        hidden = self._copies.of(file)
        if self._visible is not None:
            hidden |= np.isin(np.arange(len(hidden)), self._visible[file], invert=True)
        return hidden

    def _by_hole(self, passages: Passages, count: int) -> Iterator[Iterable[Stretch]]:
        words = self._words
        starts, ends = words.line_starts[passages.first_lines], words.line_ends[passages.last_lines]
        fitting = ends - starts <= _LONGEST_SNIPPET
        files, starts, ends = (it[fitting].tolist() for it in (words.files[passages.first_lines], starts, ends))
        for first, last in pairwise(passages.holes[fitting].searchsorted(np.arange(count + 1)).tolist()):
            yield zip(files[first:last], starts[first:last], ends[first:last], strict=True)

    def _snippets(self, stretches: Iterable[Stretch], giveaway: list[bytes]) -> Iterator[Snippet]:
        """Without those that overlap a better one."""
        taken: dict[int, list[tuple[int, int]]] = {}
        # Few snippets have even the longest of its words, and that is quick to see.
        longest, whole = max(giveaway, key=len), b"".join(giveaway)
        for file, start, end in stretches:
            others = taken.setdefault(file, [])
            if others and any(start < other_end and other_start < end for other_start, other_end in others):
                continue
            source = self.sources[file]
            data = source.data[start:end]
            if data and not data.isspace() and not (longest in data and whole in b"".join(data.split())):
                others.append((start, end))
                yield Snippet(source, source.document.path, start, end, data.decode())


def _in_turns(completions: Passages, likely: Passages, similar: Passages) -> Passages:
    """Each similar passage is followed by a few definitions."""
    turns = [
        places_in_runs(completions.holes) + 0.25,
        places_in_runs(likely.holes) / _DEFINITIONS_PER_SIMILAR + 0.125,
        places_in_runs(similar.holes),
    ]
    holes, first_lines, last_lines = map(np.concatenate, zip(completions, likely, similar, strict=True))
    order = np.lexsort([np.concatenate(turns), holes])
    return Passages(holes[order], first_lines[order], last_lines[order])


def _giveaway(data: bytes, hole: Hole) -> list[bytes]:
    """The words that no snippet may hold: the middle's, with those before it if it is too short to tell."""
    words = data[hole.start : hole.end].split()
    earlier = data[max(hole.start - 8 * _TELLING_BYTES, 0) : hole.start].split()
    size = sum(map(len, words))
    while earlier and size < _TELLING_BYTES:
        words.insert(0, earlier.pop()[size - _TELLING_BYTES :])
        size += len(words[0])
    return words or [b"\0"]
