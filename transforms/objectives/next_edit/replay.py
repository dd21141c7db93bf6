"""Makes a commit's edits one by one, and takes a moment at each stop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz.distance import Postfix

from fimbeam.transforms.core.change import Change, Hunk
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import one_line
from fimbeam.transforms.objectives.next_edit.moment import NO_EDIT, Edit, Moment
from fimbeam.transforms.objectives.next_edit.steps import TOKEN, CommitStep
from fimbeam.transforms.objectives.next_edit.stops import SHOWN_EDITS, Stop
from fimbeam.transforms.objectives.next_edit.templates import Template
from fimbeam.transforms.syntax.diffs import CONTEXT_LINES, lines_of, text_of

_HISTORY_BYTES = 8000
"""What Zed's prompt has left for it."""
_JUMP_RATE = 0.4
"""Of the moments that need no edit, those in which the cursor has moved on. It often has where one is needed."""


class _View(NamedTuple):
    """The cursor, and the lines of the region around it."""

    line: int
    column: int
    first: int
    end: int


@dataclass
class _Buffer:
    """A file in the editor."""

    path: str
    lines: list[str]
    is_new: bool
    pending: list[CommitStep]
    done: list[CommitStep] = field(default_factory=list)

    def placed(self, step: CommitStep) -> Hunk:
        """The step's hunk, where its lines are by now."""
        shift = sum(other.hunk.growth for other in self.done if other.number < step.number)
        return step.hunk._replace(start=step.hunk.start + shift)

    def edit(self, hunk: Hunk) -> Edit:
        above = self.lines[max(hunk.start - CONTEXT_LINES, 0) : hunk.start]
        below = self.lines[hunk.end : hunk.end + CONTEXT_LINES]
        return Edit(self.path, hunk.start, above, hunk.removed, hunk.added, below, self.is_new and not self.done)

    def make(self, step: CommitStep) -> Edit:
        edit = self.edit(hunk := self.placed(step))
        self.lines = _applied(self.lines, hunk)
        self.pending.remove(step)
        self.done.append(step)
        return edit


def moments(
    steps: Sequence[CommitStep], stops: Sequence[Stop], template: Template, draws: Draws
) -> Iterator[tuple[Change, Moment]]:
    history: list[Edit] = []
    # A file's steps stand together.
    for change, own in groupby(enumerate(steps), lambda pair: pair[1].change):
        places = dict(own)
        buffer = _Buffer(one_line(change.path), lines_of(change.old_text), not change.old, list(places.values()))
        for place, step in places.items():
            for stop in (stop for stop in stops if stop.step == place):
                if moment := _moment(buffer, step, stop, history, template, draws):
                    yield change, moment
            history.append(buffer.make(step))


def _moment(
    buffer: _Buffer, step: CommitStep, stop: Stop, history: list[Edit], template: Template, draws: Draws
) -> Moment | None:
    made, target = _parted(buffer.placed(step), stop)
    is_begun = bool(made.removed or made.added)
    history, lines = history + [buffer.edit(made)] * is_begun, _applied(buffer.lines, made)
    if not (history and lines):
        return None
    waiting = [buffer.placed(other) for other in buffer.pending if other is not step]
    waiting = [it._replace(start=it.start + made.growth * (it.start >= made.end)) for it in waiting]

    def suits(view: _View) -> bool:
        if stop.kind == NO_EDIT:
            return all(hunk.end < view.first or hunk.start > view.end for hunk in waiting)
        return view.first <= target.start and target.end <= view.end

    cursors = _cursors(history[-1], buffer.path, target, lines, stop, draws)
    views = (_View(*it, *_around(lines, it[0], it[0] + 1, template.region_bytes, template.reach)) for it in cursors)
    if not (view := next(filter(suits, views), None)):
        return None
    line, column, first, end = view
    region = lines[first:end]
    after = region if stop.kind == NO_EDIT else _applied(region, target._replace(start=target.start - first))
    if not "".join(after).strip() or (after == region) != (stop.kind == NO_EDIT):
        return None
    top, bottom = _around(lines, first, end, len(text_of(region)) + template.context_bytes, len(lines))
    needed = max(stop.needed + is_begun, 1)
    return Moment(
        kind=stop.kind,
        history=history,
        shown=max(_shown(history), needed),
        needed=needed,
        path=buffer.path,
        line=first,
        prefix=text_of(lines[top:first]) if template.context_bytes else "",
        before=text_of(region),
        cursor=len(text_of(lines[first:line])) + column,
        after=text_of(after),
        suffix=text_of(lines[end:bottom]) if template.context_bytes else "",
    )


def _parted(hunk: Hunk, stop: Stop) -> tuple[Hunk, Hunk]:
    """What of it is made at the stop, and the next edit."""
    typed = [] if stop.typed is None else [hunk.added[stop.added][: stop.typed]]
    made = Hunk(hunk.start, hunk.removed[: stop.removed], hunk.added[: stop.added] + typed)
    removed, added = hunk.removed[stop.removed :], hunk.added[stop.added :]
    added = [] if stop.most_lines and len(removed) > stop.most_lines else added[: stop.most_lines]
    return made, Hunk(hunk.start + stop.added, typed + removed[: stop.most_lines], added)


def _cursors(
    latest: Edit, path: str, target: Hunk, lines: list[str], stop: Stop, draws: Draws
) -> Iterator[tuple[int, int]]:
    """Lines and columns, to be tried in turn: where the latest edit ended, and else in the line of the next."""
    if stop.kind == NO_EDIT and draws.chance(_JUMP_RATE):
        yield _in_line(lines, draws.below(len(lines)), draws)
    if latest.path == path:
        line = min(latest.line + max(len(latest.added) - 1, 0), len(lines) - 1)
        is_reworded = len(latest.removed) == len(latest.added) and stop.typed is None
        untouched = Postfix.similarity(latest.removed[-1], lines[line]) if is_reworded else 0
        yield line, (len(lines[line]) - untouched) * bool(latest.added)
    if stop.kind != NO_EDIT:
        yield _in_line(lines, min(target.start, len(lines) - 1), draws)


def _in_line(lines: list[str], line: int, draws: Draws) -> tuple[int, int]:
    return line, draws.choice([len(lines[line]), *(token.start() for token in TOKEN.finditer(lines[line]))])


def _around(lines: list[str], first: int, end: int, most_bytes: int, reach: int) -> tuple[int, int]:
    """The lines widened by one on each side in turn, for as long as they fit."""
    left = most_bytes - len(text_of(lines[first:end]))
    for _ in range(reach):
        widened = first, end
        if first and len(lines[first - 1]) < left:
            first, left = first - 1, left - len(lines[first - 1]) - 1
        if end < len(lines) and len(lines[end]) < left:
            end, left = end + 1, left - len(lines[end]) - 1
        if (first, end) == widened:
            break
    return first, end


def _shown(history: list[Edit]) -> int:
    sizes = accumulate(len(edit.hunk) for edit in history[: -SHOWN_EDITS - 1 : -1])
    return sum(size <= _HISTORY_BYTES for size in sizes)


def _applied(lines: list[str], hunk: Hunk) -> list[str]:
    return lines[: hunk.start] + hunk.added + lines[hunk.end :]
