"""The stage that makes examples of the drafts that were drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from fimbeam.transforms.core.change import in_commit
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.dataset.manifest import TEST
from fimbeam.transforms.engine import Inputs, Output
from fimbeam.transforms.objectives.changes.base import FromCommits
from fimbeam.transforms.objectives.changes.drafting import load_commits_objective
from fimbeam.transforms.objectives.changes.drawing import Offer, offers
from fimbeam.transforms.objectives.encode import Encode, audit
from fimbeam.transforms.objectives.sender import send_test
from fimbeam.transforms.objectives.text_form import about
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, TEST_EXAMPLES, Decisions, Drop, Part, Sampled, documents_of


@dataclass(frozen=True)
class EncodeDrafts:
    encode: Encode
    bounds: Mapping[str, Mapping[str, int]]
    """For the splits that do not take every draft."""
    takes, gives, activity = (PARTS,), (PARTS, EXAMPLES, TEST_EXAMPLES), "encode"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        objective = load_commits_objective(self.encode.spec, self.encode.tokenizer)
        for part in inputs[PARTS]:
            decisions = part.decisions()
            self._encode(part, decisions, objective, output)
            output.send(PARTS, part.key, part.with_decisions(decisions, output))

    def _encode(self, part: Part, decisions: Decisions, objective: FromCommits, output: Output) -> None:
        sender, test = self.encode.sender(objective, output), []
        documents = documents_of(part.table())
        for offer in offers(part, decisions, objective):
            document, commit = documents[row := offer.row], offer.commit
            audit(document, offer.piece.document_id, objective.tokenizer)
            examples, faults = self._examples(offer, objective)
            for example in examples:
                example.about = partial(_about, example.about, about(document) | {"commit": commit})
            if offer.split == TEST:
                test += examples
            elif faults and objective.uses_every_change:
                decisions.drops[row] = Drop("encode", faults[0].reason, faults[0].detail)
            else:
                decisions.tokens[row] = sender.add(offer.split, examples)
                decisions.sampled[row] = Sampled(len(examples))
                decisions.skipped += (document.rejected(it.reason, in_commit(commit, it.detail)) for it in faults)
        sender.flush()
        if test:
            send_test(test, objective, self.encode.writes_text, output)

    def _examples(self, offer: Offer, objective: FromCommits) -> tuple[list[Example], list[Rejection]]:
        """Those that were drawn, and why others could not be."""
        bounds = self.bounds.get(offer.split)
        examples: list[Example] = []
        faults = []
        for draw, (group, record) in offer.drafts:
            try:
                if bounds is None or draw <= bounds.get(group, -1):
                    examples.append(objective.example(record, offer.piece._replace(chunk=len(examples))))
                else:
                    objective.check_draft(record)
            except Rejection as rejection:
                # Its traceback would keep the whole part in memory until the next full collection.
                faults.append(rejection.with_traceback(None))
        return examples, faults


def _about(own: Callable[[], Mapping[str, Any]], origin: Mapping[str, Any]) -> dict[str, Any]:
    return {**own(), **origin}
