"""Where the names of a group of files are defined."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Words
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.syntax.symbols import Symbol, symbols

_SHORTEST_NAME = 3
_COMPLETIONS = 200


class Definitions:
    """Names are known by their ids among the words."""

    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        self._words = words
        self.files: dict[int, dict[int, Symbol]] = defaultdict(dict)
        """For each name, its first definition in each file that has one."""
        for file, source in enumerate(sources):
            if source.document.language in GRAMMARS:
                found = list(symbols(source.lines, Outline.unpack(source.document.outline)))
                places = words.ends.searchsorted(words.offsets[file] + [it.offset for it in found], "right")
                lengths = words.ends[places] - words.starts[places]
                for name, length, symbol in zip(words.ids[places].tolist(), lengths.tolist(), found, strict=True):
                    if length >= _SHORTEST_NAME:
                        self.files[name].setdefault(file, symbol)
        self.is_defined = np.zeros(len(words.spellings), np.bool_)
        self.is_defined[list(self.files)] = True
        self.uses = np.bincount(words.ids[words.are_names], minlength=len(words.spellings))

    def beginning_with(self, letters: bytes) -> list[int]:
        spellings, names = self._alphabetical
        first = bisect_left(spellings, letters)
        return names[first : bisect_left(spellings, letters + b"\xff", first, min(first + _COMPLETIONS, len(names)))]

    @cached_property
    def _alphabetical(self) -> tuple[list[bytes], list[int]]:
        names = np.flatnonzero(self.is_defined)
        pairs = sorted(zip(self._words.spellings.take(names).to_pylist(), names.tolist(), strict=True))
        return [spelling for spelling, _ in pairs], [name for _, name in pairs]
