"""From the inputs to curated documents. `Document`s and `Reject`s pass through together, so that nothing vanishes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam

from fimbeam.transforms import storage
from fimbeam.transforms.assembly import cheap_rules, fingerprinting, parsing, scoring, scrubbing
from fimbeam.transforms.composites.stores import stores_of, using
from fimbeam.transforms.dedup.earlier import EARLIER, earlier_data_sets
from fimbeam.transforms.dedup.wiring import deduplicate
from fimbeam.transforms.engine import Output, Route, Tally
from fimbeam.transforms.engine.job import Element, Flow, Job, to_element, to_message
from fimbeam.transforms.engine.task import Workers
from fimbeam.transforms.filter.rules.benchmarks import compile_benchmarks
from fimbeam.transforms.filter.rules.repos import compile_repos
from fimbeam.transforms.read.inputs import check_input, list_input
from fimbeam.transforms.read.repository_lists import input_names, with_whole_names
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import read_source, split_source
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.staging.batch import Batch, Record, Step, record_size, run_steps
from fimbeam.transforms.staging.part import PARTS, Part
from fimbeam.transforms.user_steps.step import checked_step

Location = str | os.PathLike[str]
_DOCUMENTS_PER_TASK = 10_000


class ReadCode(beam.PTransform):
    """A `Document` or a `Reject` for each file in the inputs, which are those that `fimbeam build` takes."""

    def __init__(self, inputs: Location | Sequence[Location], recipe: Recipe | None = None) -> None:
        super().__init__()
        names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self.settings = (recipe or Recipe()).read
        self.inputs = input_names((os.fspath(name) for name in names), self.settings)

    def expand(self, pipeline: Any) -> Any:
        settings = with_whole_names(self.settings, self.inputs)
        stores = {**stores_of(pipeline), storage.ACCESS: settings.access}
        storage.configure(stores)
        for name in self.inputs:
            check_input(name, settings)
        return (
            pipeline
            | beam.Create(enumerate(self.inputs))
            | "List" >> beam.FlatMap(using(stores, _list), settings)
            | "Spread files" >> beam.Reshuffle()
            | "Split" >> beam.FlatMap(using(stores, split_source), settings)
            | "Spread pieces" >> beam.Reshuffle()
            | "Read" >> beam.FlatMap(using(stores, read_source), settings)
        )


def _list(numbered: tuple[int, str], settings: ReadSettings) -> Iterator[Source]:
    return list_input(numbered[1], numbered[0], settings)


class _Steps(beam.PTransform):
    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.recipe = recipe or Recipe()


class FilterCode(_Steps):
    """Applies the recipe's select, quality and decontaminate sections, and its own steps."""

    def expand(self, records: Any) -> Any:
        recipe = self.recipe
        storage.configure(stores_of(records))
        rules = cheap_rules(recipe, compile_repos(recipe.select), compile_benchmarks(recipe.decontaminate))
        steps = [*rules, *scoring(recipe, list(map(checked_step, recipe.steps)))]
        return (records | in_batches(recipe) if recipe.steps else records) | beam.FlatMap(_run, steps)


class ScrubCode(_Steps):
    """Replaces secrets and personal data in `Document`s and `Reject`s."""

    def expand(self, records: Any) -> Any:
        return records | beam.FlatMap(_run, list(scrubbing(self.recipe)))


class ParseCode(_Steps):
    """Rejects what is too broken, and gives the rest the outlines that syntax spans need. Scrub before it."""

    def expand(self, records: Any) -> Any:
        return records | beam.FlatMap(_run, list(parsing(self.recipe, outlines=True)))


class Deduplicate(beam.PTransform):
    """Turns each duplicate `Document` into a `Reject`.

    The text waits in `work`, a folder that all workers share and that you delete afterwards. `documents` is about how
    many there are: it sizes the tasks, and changes no result.
    """

    def __init__(self, work: Location, recipe: Recipe | None = None, documents: int = 100_000) -> None:
        super().__init__()
        self.work = os.fspath(work)
        self.recipe = recipe or Recipe()
        self.documents = documents

    def expand(self, records: Any) -> Any:
        recipe, stores = self.recipe, stores_of(records)
        storage.configure(stores)
        job = Job(Workers(self.work, stores))
        if not recipe.run.runs("dedup"):
            return records
        earlier = earlier_data_sets(recipe.dedup)
        indexes = [to_element(message) for data_set in earlier for message in data_set.messages()]
        documents = self.documents + sum(data_set.documents for data_set in earlier)
        route = Route("parts", max(1, self.documents // _DOCUMENTS_PER_TASK), recipe.run.fan_out)
        stage = beam.Map(using(stores, _stage), list(fingerprinting(recipe)), self.work)
        staged = records | in_batches(recipe) | "Stage" >> stage
        against = Flow([EARLIER], records.pipeline | beam.Create(indexes).with_output_types(Element))
        parts = deduplicate(job, job.route(Flow([PARTS], staged), route), against, recipe.dedup, route, documents)
        return parts.elements | "Records" >> beam.FlatMap(using(stores, _records_of))


def in_batches(recipe: Recipe) -> Any:
    size = recipe.read.batch_bytes
    return beam.BatchElements(min_batch_size=size, max_batch_size=size, element_size_fn=record_size)


def _run(records: Record | list[Record], steps: list[Step]) -> Iterable[Record]:
    return run_steps(steps, Batch().holding(records if isinstance(records, list) else [records])).records


def _stage(records: list[Record], steps: list[Step], work: str) -> Element:
    output = Output(work)
    part = Part.store(run_steps(steps, Batch().holding(records)), output.name, output)
    output.finish()
    return to_element(PARTS.message(part.key, part))


def _records_of(element: Element) -> Iterator[Record]:
    part = PARTS.value(to_message(element[1]))
    batch, drops = part.batch(Tally()), part.decisions().drops
    yield from batch.rejects
    for row, document in enumerate(batch.documents):
        yield document.rejected(drops[row].reason, drops[row].detail) if row in drops else document
