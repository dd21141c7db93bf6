"""Where the names of a group of files are defined."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Postings, Words
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.syntax.symbols import symbols

_SHORTEST_NAME = 3
_COMPLETIONS = 200
_NONE = np.zeros((0, 3), np.int64)


class Definitions:
    """Names are known by their ids among the words."""

    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        self._words = words
        tables = list(map(_symbols_of, sources))
        files = np.arange(len(sources)).repeat(list(map(len, tables)))
        table = np.concatenate(tables)
        places = words.before(files, table[:, 0])
        named = words.ends[places] - words.starts[places] >= _SHORTEST_NAME
        self._names = words.ids[places[named]]
        self._passages = np.column_stack([files, table[:, 1:]])[named]
        self._first_of_file = files[named].searchsorted(np.arange(len(sources) + 1))
        self._by_name = Postings.of(self._names, np.arange(len(self._names)), len(words.spellings))
        self.is_defined = np.diff(self._by_name.bounds) > 0
        self.uses = np.bincount(words.ids[words.are_names], minlength=len(words.spellings))

    def of(self, name: int) -> list[list[int]]:
        """Each `Passage` that defines it."""
        bounds, numbers = self._by_name
        passages: list[list[int]] = self._passages[numbers[bounds.item(name) : bounds.item(name + 1)]].tolist()
        return passages

    def names_of(self, file: int) -> Any:
        return self._names[self._first_of_file[file] : self._first_of_file[file + 1]]

    def beginning_with(self, letters: bytes) -> list[int]:
        spellings, names = self._alphabetical
        first = bisect_left(spellings, letters)
        return names[first : bisect_left(spellings, letters + b"\xff", first, min(first + _COMPLETIONS, len(names)))]

    @cached_property
    def _alphabetical(self) -> tuple[list[bytes], list[int]]:
        names = np.flatnonzero(self.is_defined)
        pairs = sorted(zip(self._words.spellings.take(names).to_pylist(), names.tolist(), strict=True))
        return [spelling for spelling, _ in pairs], [name for _, name in pairs]


def _symbols_of(source: Source) -> Any:
    document = source.document
    return symbols(source.lines, Outline.unpack(document.outline)) if document.language in GRAMMARS else _NONE
