"""Guesses which names from other files a hole will need, from the names that its own file imports and uses."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fimbeam.transforms.objectives.completion.arrays import elected, ranges, two_ranges
from fimbeam.transforms.objectives.completion.cursors import Cursors, Distances, Passages, Query
from fimbeam.transforms.objectives.completion.definitions import IN_OWN_FILE, Definitions
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Words

_CANDIDATES = 20
_COMPLETIONS = 2
_USES = 150
"""So many on each side of the cursor are looked at."""
_NEAR_WORDS = 6
_LEAD_WEIGHTS = (10, 5, 5, 5)
"""How much likelier a name is where it stands 1, 2, 3 or 4 words after the word that is before the cursor."""
_SHOWN, _BEING_USED = -1e3, 1e6
_TYPED = re.compile(rb"\b\w{2,}+\Z")


class Names:
    """For a batch of holes."""

    def __init__(self, cursors: Cursors, words: Words, definitions: Definitions, distances: Distances) -> None:
        self._cursors, self._words, self._definitions, self._distances = cursors, words, definitions, distances
        files = np.unique(cursors.files)
        owners, places = ranges(*(words.by_line[words.first_lines[bounds]] for bounds in (files, files + 1)))
        is_use = definitions.is_defined[words.ids[places]] & words.are_names[places]
        places = places[is_use]
        pairs, numbers = np.unique(files[owners[is_use]] << 32 | words.ids[places], return_inverse=True)
        self._names = pairs & 0xFFFFFFFF
        self._meanings = definitions.resolve(pairs >> 32, self._names, distances)
        is_foreign = self._meanings[numbers] != IN_OWN_FILE
        self._uses, self._pairs = places[is_foreign], numbers[is_foreign]
        """The words that are names from other files, and for each its pair of a file and a name."""

    def likely(self) -> Passages:
        """The name just before the cursor, and then those outside the window: the nearer and more often, the sooner."""
        cursors, ids = self._cursors, self._words.ids
        start, above, below, end = self._uses.searchsorted(
            [cursors.file_start, cursors.at, cursors.resumed, cursors.file_end]
        )
        holes, uses = two_ranges((np.maximum(start, above - _USES), above), (below, np.minimum(end, below + _USES)))
        resolved = self._meanings[self._pairs[uses]] >= 0
        holes, uses = holes[resolved], uses[resolved]
        places, at = self._uses[uses], cursors.at[holes]
        last_words = np.where(cursors.at > cursors.file_start, ids[cursors.at - 1], -1)[holes]
        leads = sum(weight * (ids[places - gap] == last_words) for gap, weight in enumerate(_LEAD_WEIGHTS, 1))
        weights = (1 + leads) / (np.abs(places - at) + 50)
        weights[(places >= cursors.window_start[holes]) & (places < cursors.window_end[holes])] = _SHOWN
        weights[(uses == above[holes] - 1) & (at - places <= _NEAR_WORDS)] = _BEING_USED
        holes, pairs = elected(holes, self._pairs[uses], weights, _CANDIDATES)
        return self._passages(holes, self._meanings[pairs])

    def completions(self, sources: Sequence[Source]) -> Passages:
        """The names that begin with what is typed, from the nearest files."""
        cursors = self._cursors
        begun = [
            self._definitions.beginning_with(it) if (it := _typed(query, sources)) else [] for query in cursors.queries
        ]
        holes = np.arange(len(begun)).repeat(list(map(len, begun)))
        names = np.array([name for own in begun for name in own], np.int64)
        meanings = self._definitions.resolve(cursors.files[holes], names, self._distances)
        holes, meanings = holes[meanings >= 0], meanings[meanings >= 0]
        distances = self._distances.between(cursors.files[holes], self._definitions.files[meanings])
        return self._passages(*elected(holes, meanings, 1 / (distances + 1.0), _COMPLETIONS))

    def needed(self) -> list[set[bytes]]:
        """Each middle's names that only other files define, and that its window lacks. It is for the report alone."""
        cursors = self._cursors
        # A name that the cursor cuts is partly typed already.
        whole = cursors.at + [query.hole.cursor == "name" for query in cursors.queries]
        top, above, start, end, below, bottom = self._uses.searchsorted(
            [cursors.window_start, cursors.at, whole, cursors.middle_end, cursors.resumed, cursors.window_end]
        )
        holes, uses = two_ranges((top, np.maximum(end, above)), (below, bottom))
        weights = np.where((uses < above[holes]) | (uses >= below[holes]), _SHOWN, uses >= start[holes])
        holes, pairs = elected(holes, self._pairs[uses], weights, len(uses))
        needed: list[set[bytes]] = [set() for _ in cursors.queries]
        for hole, name in zip(holes.tolist(), self._words.spellings.take(self._names[pairs]).to_pylist(), strict=True):
            needed[hole].add(name)
        return needed

    def _passages(self, holes: Any, definitions: Any) -> Passages:
        return Passages(holes, self._definitions.first_lines[definitions], self._definitions.last_lines[definitions])


def _typed(query: Query, sources: Sequence[Source]) -> bytes:
    source, hole = sources[query.file], query.hole
    match = hole.cursor == "name" and _TYPED.search(source.typed(hole.line, hole.start))
    return match[0] if match else b""
