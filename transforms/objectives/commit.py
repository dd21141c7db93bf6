"""StarCoder's commit format: the code before, the message, the code after."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from fimbeam.transforms.core.change import Change
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.changes.base import FromCommits, Rewrite, coloured
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.staging.changes import Draft
from fimbeam.transforms.syntax.diffs import hunks_between, lines_of, text_of, unified
from fimbeam.transforms.tokenizers.base import Tokenizer

_SENTINELS = {role: f"<{role}>" for role in ("commit_before", "commit_msg", "commit_after")}
_LAYOUT = "commit"
_WHOLE_RATE, _PADDING_LINES = 0.2, 31
_MOST_TOKEN_BYTES = 8
"""No code has so many for each token, so a longer text cannot fit."""


class _Version(NamedTuple):
    kind: str
    before: str
    after: str


_Record = tuple[str, list[_Version]]
"""The subject, and the versions to try in turn."""


class CommitFormat(FromCommits):
    uses_every_change = True
    loses = "the lines that are far from a change, but in the examples that have the whole file"

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.sentinels = [tokenizer.roles.get(role) or tokenizer.controls[it] for role, it in _SENTINELS.items()]

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        return {**cls.spellings, **{role: it for role, it in _SENTINELS.items() if it not in tokenizer.controls}}

    @classmethod
    def drafts(cls, commit: list[Change], spec: ExampleSpec) -> list[list[Draft]]:
        return [[Draft(_LAYOUT, msgspec.msgpack.encode((it.description, _versions(it, spec))))] for it in commit]

    def example(self, record: bytes, piece: Piece) -> Example:
        subject, versions = msgspec.msgpack.decode(record, type=_Record)
        if not subject:
            raise Rejection("no_message")
        for kind, before, after in versions:
            texts = (self.tokenizer.encode(text, continuation=True) for text in (before, subject, after))
            parts = (part for pair in zip(self.sentinels, texts, strict=True) for part in ([pair[0]], pair[1]))
            if len(ids := join(self.start, *parts, [self.end])) <= self.limit:
                return Example(ids, [piece._replace(layout=_LAYOUT, span_kind=kind)], 0)
        raise Rejection("too_long", f"its two versions take over {self.limit} tokens")

    def restore(self, example: Example) -> list[Ids]:
        return [self._parts(example)[-1]]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {_LAYOUT: ["file", "window"]}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        before, subject, after = self._parts(example)
        if not len(subject) or (np.array_equal(before, after) and not self.tokenizer.loses):
            raise Malformed("it has no message, or changes nothing")

    def rewrite(self, example: Example) -> Rewrite:
        before, _, after = self._texts(example)
        return Rewrite(example.input_ids[: -1 - len(self.restore(example)[0])], before, after, after)

    def segments(self, example: Example) -> list[Segment]:
        before, subject, after = self._texts(example)
        old = lines_of(before)
        return [Segment("heading", f"{subject}\n"), *coloured(unified(hunks_between(old, lines_of(after)), old))]

    def _texts(self, example: Example) -> list[str]:
        return [self.tokenizer.decode(ids.tolist(), continuation=True) for ids in self._parts(example)]

    def _parts(self, example: Example) -> list[Ids]:
        ids = self.after_start(example.input_ids)
        places = np.flatnonzero(np.isin(ids, self.sentinels))
        if ids[places].tolist() != self.sentinels or places[0] or ids[-1] != self.end:
            raise Malformed("its control tokens are not those of the commit format")
        return [self.only_text(run[1:]) for run in np.split(ids[:-1], places[1:])]


def _versions(change: Change, spec: ExampleSpec) -> list[_Version]:
    """The whole file, for a short one and for one in five of the others; and else the lines around the change."""
    draws = Draws(spec.seed, "window", change.commit, change.path)
    old, new = lines_of(change.old_text), lines_of(change.text)
    # One line at least, or an insertion would look like a new file.
    above, below = (1 + draws.below(_PADDING_LINES) for _ in range(2))
    first, left = max(change.hunks[0].start - above, 0), max(len(old) - change.hunks[-1].end - below, 0)
    versions = [_Version("window", text_of(old[first : len(old) - left]), text_of(new[first : len(new) - left]))]
    if draws.chance(_WHOLE_RATE) or len(old) <= _PADDING_LINES or not (first or left):
        versions.insert(0, _Version("file", change.old_text, change.text))
    most_bytes = _MOST_TOKEN_BYTES * spec.examples.sequence_length
    return [it for it in versions if len(it.before) + len(it.after) <= most_bytes]
