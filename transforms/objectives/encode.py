"""Turns a staged part into examples and records, and sends each towards its shard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import xxhash

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.dedup.fingerprint import INDEX_COLUMNS, fingerprints
from fimbeam.transforms.filter.rules.quality import SIGNALS, signals
from fimbeam.transforms.objectives.base import Objective
from fimbeam.transforms.objectives.example import Example, example_table
from fimbeam.transforms.objectives.registry import objective_class
from fimbeam.transforms.objectives.text import open_text
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenize.shipping import shipped_tokenizer
from fimbeam.transforms.work.parts import by_part, count_rejects, documents_of, reject_table
from fimbeam.transforms.work.route import HASH, Route
from fimbeam.transforms.work.slices import Slice
from fimbeam.transforms.work.task import Output

_AUDIT_ONE_IN = 256
_AUDIT_CHARACTERS = 8 * KIB
_HELD_TOKENS = 8 * MIB


@dataclass(frozen=True)
class Encode:
    recipe: Recipe
    tokenizer: str
    """The work file that holds it; empty where only documents are written."""
    routes: dict[str, Route]
    """By the data set's folders."""

    def __call__(self, slices: list[Slice], output: Output) -> None:
        for streams in by_part(slices).values():
            with output.tally.timing("stage"):
                tables = {stream: piece.table() for stream, piece in streams.items()}
                documents = documents_of(tables["keys"], tables["texts"])
            kept, rejects = self._encode(documents, tables, output)
            with output.tally.timing("write"):
                count_rejects(rejects, output.tally)
                self._send_records(documents, tables, kept, rejects, output)

    def _encode(
        self, documents: list[Document], tables: dict[str, pa.Table], output: Output
    ) -> tuple[dict[int, int], list[Reject]]:
        """The tokens of each row that is used, and the new rejects."""
        kept, rejects = {}, []
        sender = ExampleSender(self.recipe, self.routes, output)
        verdicts = zip(
            documents, tables["keys"]["id"].to_pylist(), *tables["verdicts"].to_pydict().values(), strict=True
        )
        with output.tally.timing("encode"):
            objective = load_objective(self.recipe, self.tokenizer) if self.tokenizer else None
            for row, (document, name, split, copies, reason, detail) in enumerate(verdicts):
                try:
                    if not copies:
                        raise Rejection(reason, detail)
                    examples = examples_of(document, name, copies, objective) if objective else []
                    kept[row] = sender.add(split, examples)
                except Rejection as rejection:
                    rejects.append(document.rejected(rejection.reason, rejection.detail))
            sender.flush()
        return kept, rejects

    def _send_records(
        self,
        documents: list[Document],
        tables: dict[str, pa.Table],
        kept: dict[int, int],
        rejects: list[Reject],
        output: Output,
    ) -> None:
        rows = np.fromiter(kept, np.int64)
        keys = tables["keys"].drop_columns("split").append_column("split", tables["verdicts"]["split"]).take(rows)
        index = keys.select(["id", "repo", "path", "language", "split", "size"])
        index = index.append_column("copies", tables["verdicts"]["copies"].take(rows))
        index = index.append_column("tokens", pa.array(kept.values(), pa.int64()))
        for name in INDEX_COLUMNS:
            if "fingerprints" in tables:
                column = tables["fingerprints"][name].take(rows)
            else:
                column = pa.nulls(len(rows), fingerprints([], "", self.recipe.dedup)[name].type)
            index = index.append_column(name, column)
        self._count(index, [documents[row] for row in kept], output)
        self._send("index", index, output)
        self._send("rejected", pa.concat_tables([tables["rejects"], reject_table(rejects)]), output)
        if "documents" in self.routes:
            texts, measured = tables["texts"].take(rows), [signals(documents[row].text) for row in kept]
            columns = dict(zip(keys.column_names + texts.column_names, keys.columns + texts.columns, strict=True))
            columns |= {name: pa.array([values[name] for values in measured], pa.float64()) for name in SIGNALS}
            self._send("documents", pa.table(columns).drop_columns("input"), output)

    def _count(self, index: pa.Table, documents: list[Document], output: Output) -> None:
        columns = index.select(["language", "split", "size", "tokens"]).to_pydict().values()
        for language, split, size, tokens in zip(*columns, strict=True):
            for prefix in (f"splits/{split}/", f"languages/{language}/"):
                output.tally.count(prefix + "files", 1)
                output.tally.count(prefix + "bytes", size)
            output.tally.count(f"languages/{language}/tokens", tokens)
        output.tally.count("unparsed", sum(not document.outline for document in documents))

    def _send(self, folder: str, records: pa.Table, output: Output) -> None:
        names = records.select(["id"] if "id" in records.column_names else ["repo", "path"]).to_pydict().values()
        hashes = pa.array(map(hash64, *names), pa.uint64())
        output.scatter(self.routes[folder], folder, records.append_column(HASH, hashes))


def load_objective(recipe: Recipe, tokenizer: str) -> Objective:
    return objective_class(recipe)(shipped_tokenizer(tokenizer), recipe)


def examples_of(document: Document, name: str, copies: int, objective: Objective) -> list[Example]:
    """All of a document's examples or, with a `Rejection`, none."""
    if int(name[:8], 16) % _AUDIT_ONE_IN == 0:
        objective.tokenizer.audit(document.text[:_AUDIT_CHARACTERS])
    seed = objective.recipe.run.seed
    texts = (open_text(document, name, epoch, objective.tokenizer, seed) for epoch in range(copies))
    if examples := [example for text in texts for example in objective.examples(text)]:
        return examples
    raise Rejection("no_examples", "the objective finds nothing in it to learn from")


class ExampleSender:
    """Counts examples and scatters them, a bounded number at a time."""

    def __init__(self, recipe: Recipe, routes: dict[str, Route], output: Output) -> None:
        self._recipe = recipe
        self._routes = routes
        self._output = output
        self._held: dict[str, list[Example]] = defaultdict(list)
        self._tokens = 0

    def add(self, split: str, examples: Sequence[Example]) -> int:
        """Returns their tokens."""
        tokens = sum(len(example.input_ids) for example in examples)
        self._held[split] += examples
        self._tokens += tokens
        if self._tokens >= _HELD_TOKENS:
            self.flush()
        return tokens

    def flush(self) -> None:
        columns = objective_class(self._recipe).columns(self._recipe)
        for split, examples in self._held.items():
            if examples:
                self._count(examples)
                table = example_table(examples, columns)
                table = table.append_column(HASH, pa.array(map(self._place, examples), pa.uint64()))
                ties = (xxhash.xxh3_64_intdigest(example.input_ids.data) for example in examples)
                table = table.append_column("tie", pa.array(ties, pa.uint64()))
                self._output.scatter(self._routes[split], "examples", table)
        self._held.clear()
        self._tokens = 0

    def _place(self, example: Example) -> int:
        piece = example.pieces[0]
        return hash64(self._recipe.run.seed, "shuffle", piece.document_id, piece.chunk, example.epoch)

    def _count(self, examples: Iterable[Example]) -> None:
        for example in examples:
            for piece in example.pieces:
                self._output.tally.count(f"layouts/{piece.layout}")
                if piece.span_kind:
                    self._output.tally.count(f"spans/{piece.span_kind}")
