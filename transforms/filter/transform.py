"""Filters, for other Beam pipelines. Each takes and gives `Document`s and `Reject`s, so that nothing vanishes."""

from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.filter.curate import Batch, apply_grammars, apply_rules, record_size
from fimbeam.transforms.filter.rules.benchmarks import compile_benchmarks
from fimbeam.transforms.recipe import Recipe


class FilterCode(beam.PTransform):
    """Applies the recipe's select, quality and decontaminate sections."""

    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.recipe = recipe or Recipe()

    def expand(self, records: Any) -> Any:
        return records | beam.FlatMap(curated, apply_rules, self.recipe, compile_benchmarks(self.recipe.decontaminate))


class ParseCode(beam.PTransform):
    """Rejects what is too broken, and gives the rest the outlines that syntax spans need. Scrub before it."""

    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.recipe = recipe or Recipe()

    def expand(self, records: Any) -> Any:
        return records | beam.FlatMap(curated, apply_grammars, self.recipe, True)


def in_batches(recipe: Recipe) -> Any:
    size = recipe.read.batch_bytes
    return beam.BatchElements(min_batch_size=size, max_batch_size=size, element_size_fn=record_size)


def curated(record: Document | Reject, step: Callable[..., None], *arguments: Any) -> Iterator[Document | Reject]:
    (batch := Batch()).add(record)
    step(batch, Tally(), *arguments)
    yield from batch.documents
    yield from batch.rejects
