"""A moment for people to read: the edits that its prompt shows, and then the next one, as diffs."""

from collections.abc import Iterator

from fimbeam.transforms.objectives.base import Segment
from fimbeam.transforms.objectives.changes.base import coloured
from fimbeam.transforms.objectives.next_edit.moment import NO_EDIT, Moment
from fimbeam.transforms.syntax.diffs import hunks_between, lines_of, text_of

_CURSOR = "▮"


def shown(moment: Moment) -> Iterator[Segment]:
    total = len(moment.history)
    for number, edit in list(enumerate(moment.history, 1))[-moment.shown :]:
        yield Segment("heading", f"Edit {number} of {total} so far, in {edit.path}\n")
        yield from coloured(edit.hunk)
    title = "No edit is needed" if moment.kind == NO_EDIT else "The next edit"
    yield Segment("heading", f"{title}, in {moment.path} from line {moment.line + 1}\n")
    for kind, text in coloured(_region_diff(moment)):
        # A segment of its own is never hidden where the text is shortened.
        before, cursor, after = text.partition(_CURSOR)
        yield from (it for it in map(Segment, (kind, "cursor", kind), (before, cursor, after)) if it.text)


def _region_diff(moment: Moment) -> str:
    marked = lines_of(moment.before[: moment.cursor] + _CURSOR + moment.before[moment.cursor :])
    lines = [f" {line}" for line in marked]
    for hunk in reversed(hunks_between(lines_of(moment.before), lines_of(moment.after))):
        removed = [f"-{line}" for line in marked[hunk.start : hunk.end]]
        lines[hunk.start : hunk.end] = removed + [f"+{line}" for line in hunk.added]
    return text_of(lines)
