"""Shuffling and packing, for other Beam pipelines."""

import os
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa

from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.engine.route import Route, destination
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output, Result
from fimbeam.transforms.engine.transform import Run
from fimbeam.transforms.pack.shard import RowFormat, shard_rows
from fimbeam.transforms.recipe import Recipe


class PackRows(beam.PTransform):
    """Shuffles the tables of `MakeExamples` through `work`, and gives each shard as its number and a table of rows.

    A worker holds one shard in memory, so choose `shards` for about 10 million tokens each. `Reject`s end here.
    """

    def __init__(self, work: str | os.PathLike[str], recipe: Recipe, shards: int = 1) -> None:
        super().__init__()
        self.work = os.fspath(work)
        self.recipe = recipe
        self.route = Route("rows", shards, recipe.run.fan_out)

    def expand(self, examples: Any) -> Any:
        return (
            examples
            | beam.FlatMap(_scatter, self.route, self.work)
            | Run(PackShard(self.recipe), self.work, self.route)
            | beam.FlatMap(_shards)
        )


def _scatter(examples: pa.Table | Reject, route: Route, work: str) -> Iterator[Result]:
    if not isinstance(examples, Reject):
        output = Output(work, uuid.uuid4().hex)
        output.scatter(route, "examples", examples)
        yield output.finish()


@dataclass(frozen=True)
class PackShard:
    recipe: Recipe

    def __call__(self, slices: list[Slice], output: Output) -> None:
        examples = gather(slices, "examples")
        assert examples is not None
        facts = examples.schema.metadata
        form = RowFormat.of(self.recipe, int(facts[b"pad_id"]), int(facts[b"vocabulary_size"]))
        output.put(slices[0].key, "rows", shard_rows(examples, form).replace_schema_metadata(facts))


def _shards(result: Result) -> Iterator[tuple[int, pa.Table]]:
    return ((destination(piece.key)[1], piece.table()) for piece in result.slices)
