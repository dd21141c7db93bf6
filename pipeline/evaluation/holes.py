"""What a model is asked, and how an example of each objective becomes that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.manifest import FROM_COMMITS
from fimbeam.transforms.objectives.base import Objective, Segment
from fimbeam.transforms.objectives.changes.base import FromCommits
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.tokenizers.layouts import LAYOUTS


class Region(NamedTuple):
    """What a model is to rewrite, where the task is an edit."""

    before: str
    after: str
    code_in: Callable[[str], str]
    """Takes an answer out of its markers."""
    shown: list[Segment]
    """The example for people to read."""


class Question(NamedTuple):
    prompt: Ids
    prefix: str
    middle: str
    """What the model should write."""
    suffix: str
    region: Region | None = None


@dataclass(frozen=True, eq=False)
class Hole:
    id: str
    prompt: Ids
    prefix: str
    middle: str
    suffix: str
    middle_tokens: int
    has_text_form: bool
    """False where its code spells a control token, so that the JSON Lines leave it out."""
    kind: str
    repo: str
    path: str
    language: str
    commit: str
    """Empty for a hole outside `test/`."""
    region: Region | None = None

    @property
    def group(self) -> tuple[str, str]:
        """The holes of one commit, or else of one file, are too alike to count as separate evidence."""
        return self.repo, self.commit or self.path


def _from_completion(objective: Objective, example: Example) -> Question:
    texts = dict(objective.segments(example))
    return Question(objective.sides(example)["prompt"], texts["prefix"], texts["middle"], texts["suffix"])


def _from_fim(objective: Objective, example: Example) -> Question | None:
    """None if the example does not end with a middle, or if there is no telling where that begins."""
    piece, tokenizer = example.pieces[-1], objective.tokenizer
    if not (layout := LAYOUTS.get(piece.layout)):
        return None
    ids = example.input_ids
    controls = np.flatnonzero(np.isin(ids, list(tokenizer.controls.values())))
    sentinels = np.flatnonzero(np.isin(ids, [tokenizer.role(role) for role in layout]))[-len(layout) :]
    texts = {}
    for names, end in zip(layout.values(), [*sentinels[1:], len(ids) - 1], strict=True):
        start = controls[controls < end][-1] + 1
        texts[names] = tokenizer.decode(ids[start:end].tolist(), continuation=True)
    head, suffix = ids[:start], texts["suffix",]
    if ("middle",) in texts:
        return Question(head, texts["prefix",], texts["middle",], suffix)

    # No sentinel parts the middle from the prefix, and a token may span both. So the cut is made in the text.
    if len(objective.texts(example)[-1].encode()) != piece.byte_end - piece.byte_start:
        return None
    joined = texts["prefix", "middle"].encode()
    cut = len(joined) - (piece.middle_end - piece.middle_start)
    prefix, middle = joined[:cut].decode(), joined[cut:].decode()
    return Question(join(head, tokenizer.encode(prefix, continuation=True)), prefix, middle, suffix)


def _from_commits(objective: Objective, example: Example) -> Question:
    assert isinstance(objective, FromCommits)
    prompt, before, after, answer = objective.rewrite(example)
    return Question(prompt, "", answer, "", Region(before, after, objective.rewritten, objective.segments(example)))


QUESTIONS: dict[str, Callable[[Objective, Example], Question | None]] = {
    "completion": _from_completion,
    "fim": _from_fim,
    **dict.fromkeys(FROM_COMMITS, _from_commits),
}
"""The objectives that can be scored."""
