"""The files that the holes of one group may draw on, with their indexes. A file is known by its number among them."""

from collections.abc import Sequence
from posixpath import dirname

from fimbeam.transforms.objectives.completion.copies import Copies
from fimbeam.transforms.objectives.completion.definitions import Definitions
from fimbeam.transforms.objectives.completion.similar import Similar
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.completion.words import Words


class Library:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.folders = [dirname(source.document.path) for source in sources]
        self.words = Words(sources)
        self.definitions = Definitions(sources, self.words)
        self.similar = Similar(self.words)
        self.copies = Copies(sources, self.words)
