"""Chooses the snippets for a hole as an editor can: from the text around the cursor, and never from the middle."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.similar import Passage
from fimbeam.transforms.objectives.completion.source import Snippet

_TYPED = re.compile(rb"\b\w{2,}+\Z")
_COMPLETIONS = 3
_NEAR_WORDS = 6
_FAR_USES = 300
_LEAD = np.arange(1, 6)
_LEAD_WEIGHTS = np.array([10.0, 5, 5, 5, 5])
"""How much likelier a name is where it stands so many words after the one that is before the cursor."""
_DEFINITIONS_PER_PASSAGE = 3
_LONGEST_SNIPPET = 900
_TELLING_BYTES = 32
_RIVALS = 3
"""A name that no imported file defines is taken to be another file's only if so few define it."""


class Context:
    """For one file of a library."""

    def __init__(self, library: Library, file: int, imports: Sequence[int]) -> None:
        self.source = library.sources[file]
        self._library = library
        self._file = file
        self._ranks = {other: rank for rank, other in enumerate(imports)}
        self._barred = library.copies.of(file)
        self._resolved: dict[int, Passage | None] = {}
        words, definitions = library.words, library.definitions
        self._first_word, last = words.before(file, np.array([0, len(self.source.data)])).tolist()
        ids = words.ids[self._first_word : last]
        own = definitions.names_of(file)
        self._own_names = set(own.tolist())
        is_foreign = definitions.is_defined.copy()
        is_foreign[own] = False
        self._uses = self._first_word + np.flatnonzero(is_foreign[ids] & words.are_names[self._first_word : last])
        """The file's words that are names from other files."""
        self._names = words.ids[self._uses]
        self._distinct, self._numbers = np.unique(self._names, return_inverse=True)
        self._leads = words.ids.take(self._uses[:, None] - _LEAD, mode="clip")

    def snippets(self, hole: Hole, window: tuple[int, int]) -> Iterator[Snippet]:
        """The most useful first. `window` is the stretch of the file that the prompt shows."""
        library = self._library
        places = library.words.before(self._file, np.array([window[0], hole.start, hole.untyped[1], window[1]]))
        top, above, below, bottom = self._uses.searchsorted(places).tolist()
        cursor, line = places.item(1), library.words.first_lines.item(self._file) + hole.line
        shown = {*self._names[top:above].tolist(), *self._names[below:bottom].tolist()}
        far = (name for name in self._far(cursor, above, below) if name not in shown)
        definitions = filter(None, map(self._definition, chain(self._near(cursor, above), self._completions(hole), far)))
        similar = library.similar.to(range(self._first_word, cursor), line, self._barred)
        giveaway = _giveaway(self.source.data, hole)
        taken: set[tuple[int, int]] = set()
        for file, first, last in _in_turns(similar, definitions):
            if (file, first) not in taken and (file, last) not in taken:
                snippet = Snippet.of(library.sources[file], first, last)
                data = snippet.source.data[snippet.start : snippet.end]
                if len(data) <= _LONGEST_SNIPPET and giveaway not in _squeezed(data):
                    taken.update([(file, line) for line in range(first, last + 1)])
                    shown.update(library.words.on_lines(file, first, last))
                    yield snippet

    def needed(self, hole: Hole, window: tuple[int, int]) -> set[bytes]:
        """The middle's names that only other files define, and that the window lacks. This is for the report alone."""
        words = self._library.words
        places = words.before(self._file, np.array([window[0], hole.start, hole.end, hole.untyped[1], window[1]]))
        # A name that the cursor cuts is partly typed already.
        places[1] += hole.cursor == "name"
        top, above, end, below, bottom = self._uses.searchsorted(places).tolist()
        if not (names := set(self._names[above:end].tolist())):
            return set()
        names.difference_update(self._names[top:above].tolist(), self._names[below:bottom].tolist())
        return {words.spellings[name].as_py() for name in names}

    def _near(self, cursor: int, above: int) -> list[int]:
        """The last name before the cursor, such as the function whose arguments are being typed."""
        return [self._names.item(above - 1)] if above and cursor - self._uses.item(above - 1) <= _NEAR_WORDS else []

    def _completions(self, hole: Hole) -> list[int]:
        """The most used names that begin with what is typed."""
        source, definitions = self.source, self._library.definitions
        typed = hole.cursor == "name" and _TYPED.search(source.data, source.lines.starts[hole.line], hole.start)
        names = [name for name in definitions.beginning_with(typed[0]) if name not in self._own_names] if typed else []
        return sorted(names, key=definitions.uses.item, reverse=True)[:_COMPLETIONS]

    def _far(self, cursor: int, above: int, below: int) -> Iterator[int]:
        """Names that the file imports or uses. The more often, the nearer and the more like here, the sooner."""
        reach = slice(max(above - _FAR_USES, 0), below + _FAR_USES)
        if not len(uses := self._uses[reach]):
            return
        last_word = self._library.words.ids.item(cursor - 1) if cursor > self._first_word else -1
        weights = (1 + (self._leads[reach] == last_word) @ _LEAD_WEIGHTS) / (np.abs(uses - cursor) + 50)
        weights[above - reach.start : below - reach.start] = 0
        scores = np.bincount(self._numbers[reach], weights)
        yield from self._distinct[(-scores).argsort(kind="stable")[: np.count_nonzero(scores)]].tolist()

    def _definition(self, name: int) -> Passage | None:
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: int) -> Passage | None:
        """In a file that this one imports, or else in its folder, which is its package in Go and Java."""
        folders, ranks = self._library.folders, self._ranks
        passages = [passage for passage in self._library.definitions.of(name) if not self._barred[passage[0]]]
        imported = sorted((it for it in passages if it[0] in ranks), key=lambda passage: ranks[passage[0]])
        beside = (it for it in passages if folders[it[0]] == folders[self._file])
        found = next(chain(imported, beside, passages if len(passages) <= _RIVALS else ()), None)
        return Passage(*found) if found else None


def _in_turns(similar: Iterator[Passage], definitions: Iterator[Passage]) -> Iterator[Passage]:
    while True:
        count = 0
        for count, passage in enumerate(chain(islice(similar, 1), islice(definitions, _DEFINITIONS_PER_PASSAGE)), 1):
            yield passage
        if not count:
            return


def _giveaway(data: bytes, hole: Hole) -> bytes:
    """What no snippet may hold: the middle, with the text before it if the middle alone is too short to tell."""
    middle = _squeezed(data[hole.start : hole.end])
    whole = _squeezed(data[max(hole.start - 8 * _TELLING_BYTES, 0) : hole.start]) + middle
    return whole[-max(len(middle), _TELLING_BYTES) :]


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\n")
