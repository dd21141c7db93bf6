"""From a part's documents to examples, and from examples towards their shards."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import pyarrow as pa
import xxhash

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.dataset.rows import example_table
from fimbeam.transforms.engine import HASH, Blob, Inputs, Output, Route
from fimbeam.transforms.objectives.base import Objective, objective_class
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import open_text
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, Decisions, Drop, Part, documents_of
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

_AUDIT_ONE_IN = 512
_AUDIT_CHARACTERS = 4 * KIB
_HELD_TOKENS = 8 * MIB


def load_objective(spec: ExampleSpec, tokenizer: Blob) -> Objective:
    return objective_class(spec)(shipped_tokenizer(tokenizer), spec)


def audit(document: Document, name: str, tokenizer: Tokenizer) -> None:
    if int(name[:8], 16) % _AUDIT_ONE_IN == 0:
        tokenizer.audit(document.text[:_AUDIT_CHARACTERS])


def examples_of(
    document: Document, name: str, copies: int, objective: Objective
) -> tuple[list[Example], list[Rejection]]:
    """All of a document's examples, and what of it was skipped. Raises `Rejection` if it has none."""
    audit(document, name, objective.tokenizer)
    examples: list[Example] = []
    for epoch in reversed(range(copies)):
        text = open_text(document, name, epoch, objective.tokenizer, objective.spec)
        examples += objective.examples(text)
    if not examples:
        raise text.skipped[0] if text.skipped else Rejection("empty", "it has no tokens")
    return examples, text.skipped


def placed_table(examples: Sequence[Example], spec: ExampleSpec) -> pa.Table:
    """The examples, each with its place in the global shuffle and what breaks a tie there."""
    lasts = ((example.pieces[-1], example.epoch) for example in examples)
    drawn = (hash64(spec.seed, "shuffle", piece.document_id, piece.chunk, epoch) for piece, epoch in lasts)
    # In order, so that each shard's share is one stretch of the table.
    places, examples = zip(*sorted(zip(drawn, examples, strict=True), key=itemgetter(0)), strict=True)
    ties = (xxhash.xxh3_64_intdigest(example.input_ids.data) for example in examples)
    table = example_table(examples, objective_class(spec).columns(spec))
    return table.append_column(HASH, pa.array(places, pa.uint64())).append_column("tie", pa.array(ties, pa.uint64()))


class ExampleSender:
    """Counts examples and scatters them, a bounded number at a time."""

    def __init__(self, spec: ExampleSpec, routes: Mapping[str, Route], output: Output) -> None:
        self._spec = spec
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
        for split, examples in self._held.items():
            if examples:
                self._count(examples)
                self._output.scatter(EXAMPLES, self._routes[split], placed_table(examples, self._spec))
        self._held.clear()
        self._tokens = 0

    def _count(self, examples: Iterable[Example]) -> None:
        count = self._output.tally.count
        for example in examples:
            for piece in example.pieces:
                count("layouts", piece.layout)
                if piece.span_kind:
                    count("spans", piece.span_kind)
            if example.masked[1]:
                count("masking", piece.span_kind, "masked", amount=int(example.masked[0]))
                count("masking", piece.span_kind, "tokens", amount=int(example.masked[1]))


@dataclass(frozen=True)
class Encode:
    spec: ExampleSpec
    tokenizer: Blob
    """Its description. A worker builds it on first use, and keeps it."""
    routes: dict[str, Route]
    """By split."""
    takes, gives, activity = (PARTS,), (PARTS, EXAMPLES), "encode"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            decisions = part.decisions()
            self._encode(part, decisions, output)
            output.send(PARTS, part.key, part.with_decisions(decisions, output))

    def _encode(self, part: Part, decisions: Decisions, output: Output) -> None:
        objective = load_objective(self.spec, self.tokenizer)
        sender = ExampleSender(self.spec, self.routes, output)
        with output.tally.timing("read"):
            table = part.table()
        documents, names = documents_of(table), table["id"].to_pylist()
        for row in decisions.kept:
            document = documents[row]
            try:
                examples, skipped = examples_of(document, names[row], decisions.copies[row], objective)
            except Rejection as rejection:
                decisions.drops[row] = Drop("encode", rejection.reason, rejection.detail)
            else:
                decisions.tokens[row] = sender.add(decisions.splits[row], examples)
                decisions.skipped += (document.rejected(rejection.reason, rejection.detail) for rejection in skipped)
        sender.flush()
