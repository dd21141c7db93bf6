"""The next-edit objective: how a moment becomes an example, and how such an example is read again."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from fimbeam.transforms.core.change import Change
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.dataset.rows import FROM_PROMPTS, PROMPT_LENGTHS, Column
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.changes.base import FromCommits, Rewrite
from fimbeam.transforms.objectives.next_edit.display import shown
from fimbeam.transforms.objectives.next_edit.moment import GUESS, KINDS, NO_EDIT, Moment
from fimbeam.transforms.objectives.next_edit.order import ordered
from fimbeam.transforms.objectives.next_edit.quotas import FORESEEN, quotas
from fimbeam.transforms.objectives.next_edit.replay import moments
from fimbeam.transforms.objectives.next_edit.stops import predictable_stops, uniform_stops
from fimbeam.transforms.objectives.next_edit.templates import Part, template_of
from fimbeam.transforms.objectives.prompted import check_room, learnt_answer, prompt_and_answer
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.staging.changes import Draft
from fimbeam.transforms.syntax.diffs import text_of
from fimbeam.transforms.tokenizers.base import Tokenizer

_MOMENTS = Column("moments", "string", "example")
_ROOMY_ROW = 2048


class NextEdit(FromCommits):
    packs = False
    usual_commits = 10_000
    loses = "all but the edits that were drawn, and what their prompts show"
    own_columns = (*FROM_PROMPTS, PROMPT_LENGTHS, _MOMENTS)

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.template = template_of(spec.next_edit)
        own_text = self.template.prompt + self.template.edit + self.template.answer + self.template.top
        spelt = sorted((it for it in tokenizer.controls if it in own_text), key=len, reverse=True)
        self._split = cache(re.compile(f"({'|'.join(map(re.escape, spelt)) or '(?!)'})").split)
        if control := self._split(self.template.around_answer[0])[1:]:
            raise RequestError(f"A model would stop at {control[0]} in its answer. Set next_edit.answer without it.")

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        super().check(spec, family)
        template_of(spec.next_edit)
        check_room(spec)

    def warnings(self) -> Iterator[str]:
        if self.limit < _ROOMY_ROW:
            yield f"Many prompts will be shorter than an editor's. They need a --sequence-length of {_ROOMY_ROW:,}."

    @classmethod
    def drafts(cls, commit: list[Change], spec: ExampleSpec) -> list[list[Draft]]:
        draws = Draws(spec.seed, "stops", commit[0].commit, commit[0].path)
        # An editor's history has no form for a file's new name.
        steps = ordered([change for change in commit if not change.old or change.old.path == change.path])
        stops = (uniform_stops if spec.next_edit.stops == "uniform" else predictable_stops)(steps, draws)
        drafts: dict[object, list[Draft]] = {change.tag: [] for change in commit}
        for change, moment in moments(steps, stops, template_of(spec.next_edit), draws):
            group = moment.kind if moment.kind in (GUESS, NO_EDIT) else FORESEEN
            drafts[change.tag].append(Draft(group, msgspec.json.encode(moment)))
        return list(drafts.values())

    @classmethod
    def quotas(cls, offered: Mapping[str, int], asked: int, fills_up: bool) -> dict[str, int]:
        return quotas(offered, asked, fills_up)

    def example(self, record: bytes, piece: Piece) -> Example:
        moment: Moment | None = msgspec.json.decode(record, type=Moment)
        if moment and (marker := self._marker_in(moment)):
            raise Rejection("spells_marker", f"its text has {marker.strip()}")
        while moment:
            prompt, answer = self._ids(moment)
            if len(ids := join(prompt, answer, [self.end])) <= self.limit:
                stored = np.array([msgspec.json.encode(moment).decode()], object)
                extras = {PROMPT_LENGTHS.name: [len(prompt)], _MOMENTS.name: stored}
                pieces = [piece._replace(layout=self.spec.next_edit.template, span_kind=moment.kind)]
                return Example(ids, pieces, 0, extras, about=partial(_about, moment))
            moment = moment.smaller()
        raise Rejection("too_long", f"its edit and what leads to it take over {self.limit} tokens")

    def check_draft(self, record: bytes) -> None:
        moment = msgspec.json.decode(record, type=Moment)
        least = replace(moment, shown=moment.needed, prefix="", suffix="")
        parts = chain(self.template.prompt_parts(least), self.template.answer_parts(least))
        # No text has more tokens than bytes.
        if self._marker_in(moment) or len("".join(part.text for part in parts).encode()) + 2 > self.limit:
            super().check_draft(record)

    def sides(self, example: Example) -> dict[str, Ids]:
        return prompt_and_answer(example)

    def restore(self, example: Example) -> list[Ids]:
        return [learnt_answer(example, self.end, "answer")]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {self.spec.next_edit.template: KINDS}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        moment = moment_of(example)
        if not (0 < moment.needed <= moment.shown <= len(moment.history) and 0 <= moment.cursor < len(moment.before)):
            raise Malformed("its history is empty, or its cursor lies outside its region")
        if moment.kind != example.pieces[0].span_kind or (moment.kind == NO_EDIT) != (moment.before == moment.after):
            raise Malformed("its kind does not fit its edit")
        if not moment.shows_latest_edit:
            raise Malformed("its region lacks the latest edit of its history")
        if marker := self._marker_in(moment):
            raise Malformed(f"its text spells the marker {marker.strip()}")
        if not all(map(np.array_equal, self._ids(moment), self.sides(example).values())):
            raise Malformed("its ids do not spell its moment")
        if not np.all(example.extras["attention_mask"] == 1):
            raise Malformed("its attention_mask has a value that no example has")

    def rewrite(self, example: Example) -> Rewrite:
        moment, (prompt, answer) = moment_of(example), self.sides(example).values()
        return Rewrite(prompt, moment.before, moment.after, self.tokenizer.decode(answer.tolist(), continuation=True))

    def rewritten(self, answer: str) -> str:
        return self.template.region_in(answer)

    def segments(self, example: Example) -> list[Segment]:
        return list(shown(moment_of(example)))

    def _marker_in(self, moment: Moment) -> str:
        edits = (f"{it.path}\0{text_of(it.above + it.removed + it.added + it.below)}" for it in moment.history)
        text = "\0".join([*edits, moment.path, moment.prefix, moment.before, moment.after, moment.suffix])
        return next((marker for marker in self.template.markers if marker in text), "")

    def _ids(self, moment: Moment) -> tuple[Ids, Ids]:
        prompt, answer = self.template.prompt_parts(moment), self.template.answer_parts(moment)
        return join(self.start, *self._runs(prompt, False)), join(*self._runs(answer, True))

    def _runs(self, parts: Iterable[Part], continuation: bool) -> Iterator[Any]:
        """All the text between two control tokens is encoded as one, as a server would."""
        text = ""
        for part in parts:
            first, *rest = self._split(part.text) if part.is_template else [part.text]
            text += first
            for control, following in zip(rest[::2], rest[1::2], strict=True):
                yield self.tokenizer.encode(text, continuation=continuation)
                yield [self.tokenizer.controls[control]]
                text, continuation = following, True
        yield self.tokenizer.encode(text, continuation=continuation)


def moment_of(example: Example) -> Moment:
    try:
        return msgspec.json.decode(example.extras[_MOMENTS.name][0], type=Moment)
    except msgspec.DecodeError as error:
        raise Malformed(f"its moment cannot be read ({error})") from None


def _about(moment: Moment) -> dict[str, Any]:
    return {"before": moment.before, "after": moment.after, "history": [edit.diff for edit in moment.history]}
