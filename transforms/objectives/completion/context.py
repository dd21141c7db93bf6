"""Chooses the snippets for a hole as an editor can: from the text around the cursor, and never from the middle."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from posixpath import dirname

import numpy as np

from fimbeam.transforms.objectives.completion.copies import Copies
from fimbeam.transforms.objectives.completion.definitions import Definitions
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.similar import Similar
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.objectives.completion.words import Words

_TYPED = re.compile(rb"\w{2,}\Z")
_NEAR_WORDS = 12
_NEAR, _COMPLETED, _FAR = 2, 3, 32
"""How many definitions of each sort are offered."""
_FAR_USES = 400
_DEFINITIONS_PER_PASSAGE = 3
_TELLING_BYTES = 32
_RIVALS = 3
"""A name that no imported file defines is taken to be another file's only if so few define it."""


class Library:
    """The files that the holes of one group may draw on."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.numbers = {source: file for file, source in enumerate(sources)}
        self.folders = [dirname(source.document.path) for source in sources]
        self.words = Words(sources)
        self.definitions = Definitions(sources, self.words)
        self.similar = Similar(sources, self.words)
        self.copies = Copies(sources, self.words)


class Context:
    """For one file of a library. Files are known by their numbers there."""

    def __init__(self, library: Library, file: int, imports: Sequence[int]) -> None:
        self._library = library
        self._file = file
        self.source = library.sources[file]
        self._ranks = {other: rank for rank, other in enumerate(imports)}
        self._copies = library.copies.of(file)
        self._barred = np.zeros(len(library.sources), np.bool_)
        self._barred[list(self._copies)] = True
        self._resolved: dict[int, Snippet | None] = {}
        words = library.words
        own = words.between(file, 0, len(self.source.data))
        self._uses = own.start + np.flatnonzero(library.definitions.is_defined[words.ids[own]] & words.are_names[own])
        """The words of the file that are names with a definition."""
        self._names = words.ids[self._uses]

    def snippets(self, hole: Hole, window: tuple[int, int]) -> Iterator[Snippet]:
        """The most useful first. `window` is the stretch of the file that the prompt shows."""
        before = self._library.words.between(self._file, 0, hole.start)
        similar = self._library.similar.to(before, self._barred)
        names = chain(self._completions(hole), self._near(before), self._far(hole, before, window))
        definitions = filter(None, map(self._definition, names))
        giveaway = _giveaway(self.source.data, hole)
        taken: dict[Source, list[Snippet]] = {}

        def is_fit(snippet: Snippet) -> bool:
            others = taken.setdefault(snippet.source, [])
            if any(other.start < snippet.end and snippet.start < other.end for other in others):
                return False
            others.append(snippet)
            return giveaway not in _squeezed(snippet.text.encode())

        similar, definitions = filter(is_fit, similar), filter(is_fit, definitions)
        while turn := [*islice(similar, 1), *islice(definitions, _DEFINITIONS_PER_PASSAGE)]:
            yield from turn

    def needed(self, hole: Hole, window: tuple[int, int]) -> set[int]:
        """The middle's names that only other files define, and that the window lacks. This is for the report alone."""
        names = self._names_in(self._library.words.between(self._file, hole.start, hole.end))
        foreign = {name for name in names if self._file not in self._library.definitions.files[name]}
        return foreign and foreign - self._shown(hole, window)

    def words_of(self, snippets: Iterable[Snippet]) -> set[int]:
        words, numbers = self._library.words, self._library.numbers
        stretches = (words.between(numbers[it.source], it.start, it.end) for it in snippets)
        return {word for stretch in stretches for word in words.ids[stretch].tolist()}

    def _completions(self, hole: Hole) -> list[int]:
        """The most used names that begin with what is typed."""
        typed = _TYPED.search(self.source.data, self.source.lines.starts[hole.line], hole.start)
        if not typed or hole.cursor != "name":
            return []
        definitions = self._library.definitions
        names = definitions.beginning_with(typed[0])
        return sorted(names, key=lambda name: -definitions.uses[name])[:_COMPLETED]

    def _near(self, before: slice) -> Iterator[int]:
        """The last names before the cursor, such as the function whose arguments are being typed."""
        names = self._names_in(slice(max(before.start, before.stop - _NEAR_WORDS), before.stop))
        return islice(filter(self._definition, dict.fromkeys(reversed(names))), _NEAR)

    def _far(self, hole: Hole, before: slice, window: tuple[int, int]) -> Iterator[int]:
        """Names that the file imports or uses outside the window. The more often and the nearer, the sooner."""
        after = self._library.words.between(self._file, hole.untyped[1], len(self.source.data))
        above, below = self._uses.searchsorted([before.stop, after.start]).tolist()
        uses = np.concatenate([self._uses[max(above - _FAR_USES, 0) : above], self._uses[below : below + _FAR_USES]])
        names, numbers = np.unique(self._library.words.ids[uses], return_inverse=True)
        scores = np.bincount(numbers, 1 / (np.abs(uses - before.stop) + 300))
        shown = self._shown(hole, window)
        ranked = names[np.argsort(-scores, kind="stable")].tolist()
        yield from (name for name in ranked if name not in shown)

    def _shown(self, hole: Hole, window: tuple[int, int]) -> set[int]:
        stretches = ((window[0], hole.start), (hole.untyped[1], window[1]))
        return {name for it in stretches for name in self._names_in(self._library.words.between(self._file, *it))}

    def _names_in(self, words: slice) -> list[int]:
        first, last = self._uses.searchsorted([words.start, words.stop]).tolist()
        names: list[int] = self._names[first:last].tolist()
        return names

    def _definition(self, name: int) -> Snippet | None:
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: int) -> Snippet | None:
        """In a file that this one imports, or else in its folder, which is its package in Go and Java."""
        library, symbols = self._library, self._library.definitions.files[name]
        if self._file in symbols:
            return None
        files = [file for file in symbols if file not in self._copies]
        imported = sorted(filter(self._ranks.__contains__, files), key=self._ranks.__getitem__)
        beside = (file for file in files if library.folders[file] == library.folders[self._file])
        file = next(chain(imported, beside, files if len(files) <= _RIVALS else ()), None)
        return None if file is None else Snippet.of(library.sources[file], *symbols[file][1:])


def _giveaway(data: bytes, hole: Hole) -> bytes:
    """What no snippet may hold: the middle, with the text before it if the middle alone is too short to tell."""
    middle = _squeezed(data[hole.start : hole.end])
    whole = _squeezed(data[max(hole.start - 8 * _TELLING_BYTES, 0) : hole.start]) + middle
    return whole[-max(len(middle), _TELLING_BYTES) :]


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\n")
