"""From a part's documents to examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.engine import Blob, Inputs, Output, Route
from fimbeam.transforms.objectives.base import Objective, objective_class
from fimbeam.transforms.objectives.sender import ExampleSender
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import open_text
from fimbeam.transforms.objectives.text_form import TextForm, about
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, Decisions, Drop, Part, documents_of
from fimbeam.transforms.syntax.languages import PROSE
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

_AUDIT_ONE_IN = 512
_AUDIT_CHARACTERS = 4 * KIB


def load_objective(spec: ExampleSpec, tokenizer: Blob) -> Objective:
    return objective_class(spec)(shipped_tokenizer(tokenizer), spec)


def audit(document: Document, name: str, tokenizer: Tokenizer) -> None:
    if int(name[:8], 16) % _AUDIT_ONE_IN == 0:
        tokenizer.audit(document.text[:_AUDIT_CHARACTERS])


def examples_of(
    document: Document, name: str, copies: int, objective: Objective, skipped: list[Rejection]
) -> Iterator[Example]:
    """All of a document's examples. What of it is in none joins `skipped`. Raises `Rejection`, even after some."""
    audit(document, name, objective.tokenizer)
    example = None
    for epoch in reversed(range(copies)):
        text = open_text(document, name, epoch, objective.tokenizer, objective.spec)
        for example in objective.examples(text):
            example.about = partial(about, document)
            example.is_prose = document.language == PROSE
            yield example
    if not example:
        raise text.skipped[0] if text.skipped else Rejection("empty", "it has no tokens")
    skipped += text.skipped


@dataclass(frozen=True)
class Encode:
    spec: ExampleSpec
    tokenizer: Blob
    """Its description. A worker builds it on first use, and keeps it."""
    routes: dict[str, Route]
    """By split. Without any, it only notes the tokens of one copy of each document."""
    writes_text: bool = False
    takes, gives, activity = (PARTS,), (PARTS, EXAMPLES), "encode"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            decisions = part.decisions()
            self._encode(part, decisions, output)
            output.send(PARTS, part.key, part.with_decisions(decisions, output))

    def sender(self, objective: Objective, output: Output) -> ExampleSender:
        text_form = TextForm(objective) if self.writes_text else None
        return ExampleSender(self.spec, objective.tokenizer.size, self.routes, output, text_form)

    def copies(self, planned: int) -> int:
        return planned if self.routes else 1

    def _encode(self, part: Part, decisions: Decisions, output: Output) -> None:
        objective = load_objective(self.spec, self.tokenizer)
        sender = self.sender(objective, output)
        with output.tally.timing("read"):
            table = part.table()
        documents, names = documents_of(table), table["id"].to_pylist()
        for row in decisions.kept:
            document = documents[row]
            skipped: list[Rejection] = []
            examples = examples_of(document, names[row], self.copies(decisions.copies[row]), objective, skipped)
            try:
                decisions.tokens[row] = sender.add(decisions.splits[row], examples)
            except Rejection as rejection:
                decisions.drops[row] = Drop("encode", rejection.reason, rejection.detail)
                continue
            if self.routes:
                decisions.skipped += (document.rejected(it.reason, it.detail) for it in skipped)
        sender.flush()
