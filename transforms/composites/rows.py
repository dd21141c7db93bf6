"""From curated documents to examples, rows and shards."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.composites.records import Location, in_batches
from fimbeam.transforms.composites.stores import stores_of, using
from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.formats import JSONL, format_class
from fimbeam.transforms.dataset.rows import IDS, with_ids_as
from fimbeam.transforms.engine import Blob, Channel, Inputs, Output, Route, Slice
from fimbeam.transforms.engine.job import Element, Flow, Job, RunStage, to_element, to_message
from fimbeam.transforms.engine.task import Workers
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.row_layout import packer_for
from fimbeam.transforms.staging.batch import Batch, Record
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, Decisions, Part

_ROWS = Channel("rows", Slice)


class MakeExamples(beam.PTransform):
    """Turns `Document`s into Arrow tables with one example in each row. `Reject`s, old and new, are passed on.

    The recipe's tokenizer reaches the workers through `work`, a folder that they share.
    """

    def __init__(self, work: Location, recipe: Recipe) -> None:
        super().__init__()
        if not recipe.tokenizer.name:
            raise RequestError("MakeExamples needs tokenizer.name. `fimbeam tokenizer train` makes a tokenizer.")
        if objective_class(recipe.example_spec).samples:
            raise RequestError(f"The {recipe.examples.objective} objective draws from the whole input. Use `build`.")
        if keys := recipe.mix.budget_keys:
            raise RequestError(f"{keys[0]} needs a count of the whole input. Use `build`.")
        if recipe.repo.mode != "file":
            raise RequestError("MakeExamples takes one file at a time. Leave repo.mode unset, or use `build`.")
        self.work = os.fspath(work)
        self.recipe = recipe

    def expand(self, records: Any) -> Any:
        recipe, work, stores = self.recipe, self.work, stores_of(records)
        storage.configure(stores)
        shipment = given_tokenizer(recipe.tokenizer, recipe.example_spec)
        facts = {"pad_id": str(shipment.facts["pad_id"]), "vocabulary_size": str(shipment.facts["size"])}
        encode = Encode(recipe.example_spec, Blob.of(shipment.pack(), work), {"train": Route("train", 1)})
        tasks = records | in_batches(recipe) | "Stage" >> beam.Map(using(stores, _task), recipe.mix.epochs, work)
        outputs = tasks | "Encode" >> beam.ParDo(RunStage(encode, Workers(work, stores))).with_outputs()
        examples = outputs[EXAMPLES.name] | "Examples" >> beam.Map(using(stores, _examples), facts)
        rejects = outputs[PARTS.name] | "Rejects" >> beam.FlatMap(using(stores, _rejects))
        return (examples, rejects) | beam.Flatten()


def _task(records: list[Record], epochs: int, work: str) -> tuple[str, list[bytes]]:
    """A part in which every document is for training."""
    output, batch = Output(work), Batch().holding(records)
    count = len(batch.documents)
    part = Part.store(batch, output.name, output)
    part = part.with_decisions(Decisions(splits=["train"] * count, copies=[epochs] * count), output)
    output.finish()
    key, message = to_element(PARTS.message(part.key, part))
    return key, [message]


def _examples(element: Any, facts: dict[str, str]) -> Any:
    spilled = EXAMPLES.value(to_message(element[1])).table()
    return with_ids_as(spilled, IDS).replace_schema_metadata(facts)


def _rejects(element: Any) -> Iterator[Any]:
    part = PARTS.value(to_message(element[1]))
    yield from part.earlier_rejects()
    yield from part.dropped(part.decisions())


class PackRows(beam.PTransform):
    """Shuffles the tables of `MakeExamples` through `work`, and gives each shard as its number and a table of rows.

    A worker holds one shard in memory, so choose `shards` for about 10 million tokens each. `Reject`s end here.
    """

    def __init__(self, work: Location, recipe: Recipe, shards: int = 1) -> None:
        super().__init__()
        self.work = os.fspath(work)
        self.recipe = recipe
        self.route = Route("rows", shards, recipe.run.fan_out)

    def expand(self, examples: Any) -> Any:
        stores = stores_of(examples)
        scattered = examples | "Scatter" >> beam.FlatMap(using(stores, _scatter), self.route, self.work)
        job = Job(Workers(self.work, stores))
        [rows] = job.run(PackShards(self.recipe), Flow([EXAMPLES], scattered), by=[self.route])
        return rows.elements | "Shards" >> beam.Map(using(stores, _shard))


def _scatter(examples: pa.Table | Reject, route: Route, work: str) -> Iterator[Element]:
    if not isinstance(examples, Reject):
        output = Output(work)
        output.scatter(EXAMPLES, route, examples)
        yield from map(to_element, output.finish().messages)


@dataclass(frozen=True)
class PackShards:
    recipe: Recipe
    takes, gives, activity = (EXAMPLES,), (_ROWS,), "pack"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        examples = inputs.table(EXAMPLES)
        facts = examples.schema.metadata
        rows = packer_for(self.recipe, int(facts[b"pad_id"]))(examples)
        output.send(_ROWS, inputs.key, output.store(rows.replace_schema_metadata(facts)))


def _shard(element: Element) -> tuple[int, pa.Table]:
    message = to_message(element[1])
    return message.key.bucket, _ROWS.value(message).table()


class WriteRows(beam.PTransform):
    """Writes each shard of `PackRows` as `folder/part-00000.parquet`, in the recipe's formats, and gives the paths."""

    def __init__(self, folder: Location, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.folder = os.fspath(folder)
        self.formats = (recipe or Recipe()).output.row_formats
        if JSONL in self.formats:
            raise RequestError("WriteRows writes rows of ids, and jsonl holds text. Use `build`, or another format.")

    def expand(self, shards: Any) -> Any:
        return shards | "Write" >> beam.FlatMap(using(stores_of(shards), _write), self.folder, self.formats)


def _write(shard: tuple[int, pa.Table], folder: str, formats: list[str]) -> Iterator[str]:
    number, rows = shard
    vocabulary_size = int(rows.schema.metadata[b"vocabulary_size"])
    for name in formats:
        for suffix, data in format_class(name).files(rows.replace_schema_metadata(), vocabulary_size).items():
            storage.write(path := storage.join(folder, f"part-{number:05}{suffix}"), data)
            yield path
