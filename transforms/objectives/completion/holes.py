"""Draws a file's holes. Each starts where a person pauses, and ends where a good suggestion stops."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.settings import CompletionSettings
from fimbeam.transforms.syntax.grammars import GRAMMARS

_KEYWORDS = (
    "return|if|elif|while|for|in|not|and|or|with|as|raise|throw|new|await|yield|assert|case|match|switch|range|defer"
    "|go|let|const|var|val|mut|def|fn|func|fun|function|class|struct|type|extends|implements"
)
# The cursor is at a match's end. Patterns see one line.
CURSORS = {
    "indent": re.compile(rb"\A[ \t]*+(?=\S)"),
    "dot": re.compile(rb"(?<=[\w)\]>?!\s\"])(?:\.|->|::)(?=[A-Za-z_])"),
    "bracket": re.compile(rb"\("),
    "equals": re.compile(rb"=(?<![=!<>]=)(?![=>]) ?"),
    "comma": re.compile(rb", ?"),
    "keyword": re.compile(rf"\b(?:{_KEYWORDS}) ".encode()),
    "name": re.compile(rb"\b[A-Za-z_]\w++"),
}
_EMPTY_CALL = re.compile(rb"\w\((?=\))")
_REACH = 12_000
_MIDDLE_LINES = 24
_UNTYPED_LINES = 400
_BYTES_PER_TOKEN = 6
"""More than code has. It spares encoding a middle that is plainly too long."""
_JUST_OPENED = 12
"""How much likelier a hole of arguments is to start at its bracket than other holes are."""
_KINDS_TRIED, _LINES_TRIED = 6, 12


class Hole(NamedTuple):
    """Offsets count the file's bytes."""

    kind: str
    cursor: str
    line: int
    start: int
    end: int
    untyped: tuple[int, int]
    """The lines after it that are not written yet. Where all are, this is empty and lies at its last line's end."""

    def sides(self, data: bytes) -> tuple[str, str]:
        """What the editor has before the cursor and after it, as far as any prompt can reach."""
        gap_start, gap_end = self.untyped
        before = data[max(self.start - _REACH, 0) : self.start]
        after = data[self.end : min(gap_start, self.end + _REACH)] + data[gap_end : gap_end + _REACH]
        return before.decode(errors="ignore"), after.decode(errors="ignore")


class Holes:
    """It never offers one cursor twice, so a hole that is refused is not met again."""

    def __init__(self, source: Source, settings: CompletionSettings, most_tokens: int, draws: Draws) -> None:
        self._source = source
        self._lines = source.lines
        self._settings = settings
        self._most_bytes = most_tokens * _BYTES_PER_TOKEN
        self._draws = draws
        self._weights: list[int] = source.weights.cumsum().tolist()
        self._offered: set[int] = set()
        has_grammar = source.document.language in GRAMMARS
        self._kinds = settings.kind_weights if has_grammar else {"line": 1}

    def choices(self) -> Iterator[Hole]:
        """Holes for one example, which takes the first that suits. They end only when the file has no more."""
        for _ in range(_KINDS_TRIED if self._weights[-1] else 0):
            kind = self._draws.weighted(self._kinds)
            cursor = self._cursor_for(kind)
            for _ in range(_LINES_TRIED):
                line = bisect_right(self._weights, self._draws.below(self._weights[-1]))
                if (places := self._places(cursor, line)) and (hole := self._hole(kind, cursor, line, places)):
                    yield hole
        while self._unspent:
            line = self._unspent[-1]
            starts = ((name, place) for name in CURSORS for place in self._places(name, line))
            yield from filter(None, (self._hole("line", name, line, [place]) for name, place in starts))
            self._unspent.pop()

    @cached_property
    def _unspent(self) -> list[int]:
        """The lines that may still have a hole, for when random tries find none."""
        return [line for line in self._draws.permutation(len(self._lines)).tolist() if self._source.weights[line]]

    def _cursor_for(self, kind: str) -> str:
        weights = self._settings.cursor_weights
        if kind == "empty":
            return "bracket" if self._draws.chance(0.25) else "end"
        if kind == "arguments":
            inside = {**weights, "indent": 0, "bracket": _JUST_OPENED * weights.get("bracket", 0)}
            weights = inside if any(inside.values()) else weights
        return self._draws.weighted(weights)

    def _places(self, cursor: str, line: int) -> list[int]:
        lines = self._lines
        start, end = lines.starts[line], lines.end(line)
        if cursor == "end":
            return [end]
        if cursor == "indent":
            return [start + match.end() for match in CURSORS[cursor].finditer(lines.data[start:end])]
        text = lines.code if lines.has_code[line] else lines.data
        matches = CURSORS[cursor].finditer(text, start, end)
        if cursor == "name":
            # People look at a suggestion after a name's first few letters.
            return [match.start() + 1 + self._draws.below(min(len(match[0]) - 1, 5)) for match in matches]
        return [match.end() for match in matches]

    def _hole(self, kind: str, cursor: str, line: int, places: list[int]) -> Hole | None:
        start = self._draws.choice(places)
        if start in self._offered or (end := self._end(kind, line, start)) is None:
            return None
        if end - start > self._most_bytes or bool(self._source.data[start:end].strip()) == (kind == "empty"):
            return None
        if not self._source.allows(line, end):
            return None
        self._offered.add(start)
        return Hole(kind, cursor, line, start, end, self._untyped(line, end))

    def _end(self, kind: str, line: int, start: int) -> int | None:
        lines = self._lines
        if kind == "line":
            return lines.end(line)
        if not lines.has_code[line]:
            return None
        if kind == "arguments":
            return lines.closing_bracket(line, start, self._most_bytes)
        if kind == "empty":
            is_whole = start == lines.end(line) and lines.statement_end(line, _MIDDLE_LINES) == line
            return start if is_whole or _EMPTY_CALL.match(lines.code, start - 2) else None
        if (last := lines.statement_end(line, _MIDDLE_LINES)) is not None and kind == "block":
            last = lines.block_end(line, _MIDDLE_LINES) if lines.indent(line) else None
        return None if last is None else lines.end(last)

    def _untyped(self, line: int, end: int) -> tuple[int, int]:
        """The rest of the hole's block, if leaving that out leaves no bracket open."""
        lines = self._lines
        last = bisect_right(lines.starts, end, line) - 1
        if self._draws.chance(self._settings.untyped_rate) and lines.depths[last + 1] == lines.depths[line]:
            return lines.end(last), lines.end(max(last, lines.block_end(line, _UNTYPED_LINES) or 0))
        return lines.end(last), lines.end(last)
