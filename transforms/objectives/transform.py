"""Tokenizing and objectives, for other Beam pipelines."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.engine.task import store
from fimbeam.transforms.filter.transform import in_batches
from fimbeam.transforms.objectives.examples import examples_of, load_objective, placed_table
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.recipe import Recipe


class MakeExamples(beam.PTransform):
    """Turns `Document`s into Arrow tables with one example in each row. `Reject`s, old and new, are passed on.

    The recipe's tokenizer reaches the workers through `work`, a folder that they share.
    """

    def __init__(self, work: str | os.PathLike[str], recipe: Recipe) -> None:
        super().__init__()
        if not recipe.tokenizer.name:
            raise RequestError("MakeExamples needs tokenizer.name. `fimbeam tokenizer train` makes a tokenizer.")
        if recipe.repo.mode != "file":
            raise RequestError("MakeExamples takes one file at a time. Leave repo.mode unset, or use `build`.")
        self.work = os.fspath(work)
        self.recipe = recipe

    def expand(self, records: Any) -> Any:
        shipment = given_tokenizer(self.recipe)
        facts = {"pad_id": str(shipment.facts.pad_id), "vocabulary_size": str(shipment.facts.size)}
        encode = EncodeDocuments(self.recipe, store(self.work, shipment.pack()), facts)
        return records | in_batches(self.recipe) | beam.ParDo(encode)


class EncodeDocuments(beam.DoFn):
    def __init__(self, recipe: Recipe, tokenizer: str, facts: dict[str, str]) -> None:
        self.recipe = recipe
        self.tokenizer = tokenizer
        self.facts = facts

    def process(self, records: list[Document | Reject]) -> Iterator[pa.Table | Reject]:
        objective, examples = load_objective(self.recipe, self.tokenizer), []
        for record in records:
            if isinstance(record, Reject):
                yield record
                continue
            try:
                examples += examples_of(record, record.id, self.recipe.mix.epochs, objective)[0]
            except Rejection as rejection:
                yield record.rejected(rejection.reason, rejection.detail)
        if examples:
            yield placed_table(examples, self.recipe).replace_schema_metadata(self.facts)
