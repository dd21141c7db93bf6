"""The neutral record of an example: a moment while a commit is being written. Templates only spell it."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import Postfix, Prefix

from fimbeam.transforms.syntax.diffs import hunk_text, lines_of, text_of

NO_EDIT, GUESS = "none", "guess"
KINDS = ("repeat", "name", "import", "removal", "echo", GUESS, "uniform", NO_EDIT)
"""Why the next edit can be foreseen, if there is one and it can."""


class Edit(Struct, frozen=True):
    """One that has been made, with the lines around it as they were then."""

    path: str
    line: int
    """The number of its first line, from 0."""
    above: list[str]
    removed: list[str]
    added: list[str]
    below: list[str]
    makes_file: bool = False

    @property
    def hunk(self) -> str:
        runs = [(" ", self.above), ("-", self.removed), ("+", self.added), (" ", self.below)]
        return hunk_text(self.line - len(self.above), runs)

    @property
    def diff(self) -> str:
        return f"--- {'/dev/null' if self.makes_file else f'a/{self.path}'}\n+++ b/{self.path}\n{self.hunk}"


class Moment(Struct, frozen=True):
    """Each text is whole lines."""

    kind: str
    history: list[Edit]
    """All of the commit's edits so far, the oldest first."""
    shown: int
    """So many of the last ones are in the prompt."""
    needed: int
    """So many must be, for the next edit to follow from them."""
    path: str
    line: int
    """The number of the editable region's first line, from 0."""
    prefix: str
    before: str
    cursor: int
    """In characters from the region's start."""
    after: str
    suffix: str

    @property
    def original(self) -> str:
        """The region without the latest edit."""
        lines, latest = lines_of(self.before), self.history[-1]
        start, end = latest.line - self.line, latest.line - self.line + len(latest.added)
        if latest.path == self.path and end >= 0 and start <= len(lines):
            lines[max(start, 0) : end] = latest.removed
        return text_of(lines)

    @property
    def shows_latest_edit(self) -> bool:
        """Whether the region has those of its lines that lie there."""
        lines, latest = dict(enumerate(lines_of(self.before), self.line)), self.history[-1]
        added = enumerate(latest.added, latest.line) if latest.path == self.path else ()
        return all(lines.get(number, line) == line for number, line in added)

    def smaller(self) -> Self | None:
        """For a row that it does not fit. What says least about the next edit goes first."""
        if self.shown > self.needed:
            return replace(self, shown=self.shown - 1)
        if self.prefix or self.suffix:
            return replace(self, prefix="", suffix="")
        before, after = lines_of(self.before), lines_of(self.after)
        cursor_line = self.before.count("\n", 0, self.cursor)
        top = min(Prefix.similarity(before, after), cursor_line)
        bottom = min(Postfix.similarity(before[top:], after[top:]), len(before) - cursor_line - 1)
        top, bottom = top // 2, bottom // 2
        if not (top or bottom):
            return None
        region, target = (text_of(lines[top : len(lines) - bottom]) for lines in (before, after))
        cursor = self.cursor - len(text_of(before[:top]))
        return replace(self, line=self.line + top, before=region, after=target, cursor=cursor)
