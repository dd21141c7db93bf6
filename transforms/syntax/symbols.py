"""The names that a file defines for others: those that its lines introduce outside the bodies of functions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.syntax.outline import Outline

_PASSAGE_LINES = 6
_LONGEST_LINE = 200
_TYPE = r"(?:class|struct|enum|trait|interface|type|record|object|module|define)"
# After a keyword for a type, or else the last word before the first sign of a definition.
_DEFINED = re.compile(
    rf"[ \t]*+\#?(?:pub\(\w++\) )?(?:(?:\w++ ){{0,5}}?{_TYPE} (\w++)"
    r"|[^(=:;{@\n]*?(?<![.\w])(\w++)(?:<[^(\n]*>)?[?!]? ?[(=:;{,])".encode()
)
_DEFINED_IN_GO = re.compile(rb"\t*+(?:func (?:\([^)\n]*+\) )?|type |var |const )?(\w++)(?![.:])")


class Symbol(NamedTuple):
    offset: int
    """Of its name."""
    first_line: int
    last_line: int
    """Its definition is among these few lines, which have no body, comment or blank line between them."""


def symbols(lines: Lines, outline: Outline) -> Iterator[Symbol]:
    defined = (_DEFINED_IN_GO if lines.language == "go" else _DEFINED).match
    code, starts = lines.code, lines.starts
    for first, last in _passages(lines, outline):
        for line in range(first, last + 1):
            if match := defined(code, starts[line]):
                yield Symbol(match.start(match.lastindex or 0), first, last)


def _passages(lines: Lines, outline: Outline) -> Iterator[tuple[int, int]]:
    shown = lines.has_code & (np.diff(lines.bounds) <= _LONGEST_LINE)
    places = lines.bounds.searchsorted(outline.functions[:, [0, 2, 3]] - [0, 0, 1], "right") - 1
    for head, body_start, body_end in places.tolist():
        shown[max(head + 1, body_start) : body_end + 1] = False
    runs = np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2)
    for start, end in runs.tolist():
        for first in range(start, end, _PASSAGE_LINES):
            yield first, min(first + _PASSAGE_LINES, end) - 1
