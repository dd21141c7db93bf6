"""Turns each part's kept documents into examples, and sends those towards their shards."""

from dataclasses import dataclass

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.engine import Blob, Inputs, Output, Route
from fimbeam.transforms.objectives.examples import ExampleSender, examples_of, load_objective
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, Decisions, Drop, Part, documents_of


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
