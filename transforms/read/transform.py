"""Reading, for other Beam pipelines."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.read.inputs import check_input, list_input
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import read_source, split_source
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.storage import absolute


class ReadCode(beam.PTransform):
    """A `Document` or a `Reject` for each file in the inputs, which are those that `fimbeam build` takes."""

    def __init__(
        self, inputs: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], recipe: Recipe | None = None
    ) -> None:
        super().__init__()
        names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
        self.inputs = list(map(absolute, names))
        self.settings = (recipe or Recipe()).read

    def expand(self, pipeline: Any) -> Any:
        for name in self.inputs:
            check_input(name, self.settings)
        return (
            pipeline
            | beam.Create(enumerate(self.inputs))
            | beam.FlatMap(_list, self.settings)
            | "Spread files" >> beam.Reshuffle()
            | beam.FlatMap(_split, self.settings)
            | "Spread pieces" >> beam.Reshuffle()
            | beam.FlatMap(_read, self.settings)
        )


def _list(numbered: tuple[int, str], settings: ReadSettings) -> Iterator[Source]:
    return list_input(numbered[1], numbered[0], settings)


def _split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    yield from split_source(source, settings) if source.container else [source]


def _read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    return read_source(source, settings)
