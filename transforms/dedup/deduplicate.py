"""Deduplication, for other Beam pipelines."""

import os
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.dedup.earlier import earlier_indexes
from fimbeam.transforms.dedup.transform import FindDuplicates
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Output, Result
from fimbeam.transforms.engine.transform import Run
from fimbeam.transforms.filter.curate import batch_in, batches, stage
from fimbeam.transforms.filter.transform import in_batches
from fimbeam.transforms.mix.assign import Assign, address_parts
from fimbeam.transforms.mix.settings import MixSettings
from fimbeam.transforms.recipe import Recipe

_DOCUMENTS_PER_TASK = 10_000


class Deduplicate(beam.PTransform):
    """Turns each duplicate `Document` into a `Reject`.

    The text waits in `work`, a folder that all workers share and that you delete afterwards. `documents` is about how
    many there are: it sizes the tasks, and changes no result.
    """

    def __init__(self, work: str | os.PathLike[str], recipe: Recipe | None = None, documents: int = 100_000) -> None:
        super().__init__()
        self.work = os.fspath(work)
        self.recipe = recipe or Recipe()
        self.documents = documents

    def expand(self, records: Any) -> Any:
        recipe, work, fan_out = self.recipe, self.work, self.recipe.run.fan_out
        if not recipe.run.runs("dedup"):
            return records
        parts = Route("parts", max(1, self.documents // _DOCUMENTS_PER_TASK), fan_out)
        return (
            records
            | in_batches(recipe)
            | beam.Map(_stage, recipe, work)
            | beam.Map(address_parts, parts, True)
            | FindDuplicates(recipe.dedup, work, self.documents, parts, fan_out, earlier_indexes(recipe.dedup))
            | Run(Assign(MixSettings(), seed=0, by_repo=False), work, parts)
            | beam.FlatMap(_by_part)
            | beam.GroupByKey()
            | beam.FlatMap(_judged)
        )


def _stage(records: list[Document | Reject], recipe: Recipe, work: str) -> Result:
    output = Output(work, uuid.uuid4().hex)
    for number, batch in enumerate(batches(records, recipe.read.batch_bytes)):
        stage(batch, recipe, f"{output.name}-{number}", output)
    return output.finish()


def _by_part(result: Result) -> Iterator[tuple[str, Slice]]:
    return ((piece.part, piece) for piece in result.slices if piece.key.startswith("part/"))


def _judged(part: tuple[str, Iterable[Slice]]) -> Iterator[Document | Reject]:
    streams = {piece.stream: piece for piece in part[1]}
    batch = batch_in(streams)
    yield from batch.rejects
    for document, verdict in zip(batch.documents, streams["verdicts"].table().to_pylist(), strict=True):
        yield document if verdict["copies"] else document.rejected(verdict["reason"], verdict["detail"])
