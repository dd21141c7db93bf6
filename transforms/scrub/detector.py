"""What a detector is: a pattern that proposes places, and a function that looks closer at each."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

Match = re.Match[bytes]
Span = tuple[int, int]
Spans = Iterable[Span]

# The first is a terminal's colour code.
_ESCAPE = rb"(?:\[[\d;]{1,16}m|\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[A-Za-z])|%[0-9A-F]{2})"
_ESCAPES = re.compile(_ESCAPE)
_ESCAPE_BEHIND = re.compile(_ESCAPE + rb"\Z")
_LONGEST_ESCAPE = 18


class Detector(NamedTuple):
    kind: str
    pattern: str
    """In RE2's syntax."""
    spans: Callable[[Match], Spans]
    """What to replace at a match: nothing, for a look-alike."""
    cue: str = ""
    """A short pattern in every match. The one pass for all detectors is slow with patterns that run along a line."""


def starts_word(data: bytes, start: int) -> bool:
    """Whether no letter or digit comes just before, other than the end of an escape such as `\\n` or `%20`."""
    follows_word = data[max(start - 1, 0) : start].isalnum()
    return not follows_word or bool(_ESCAPE_BEHIND.search(data, max(start - _LONGEST_ESCAPE, 0), start))


def past_escape(data: bytes, start: int) -> int:
    """`start`, or else the end of the escape that it lies inside, such as `\\n` or `%20`."""
    escapes = _ESCAPES.finditer(data, max(start - _LONGEST_ESCAPE, 0), start + _LONGEST_ESCAPE)
    return next((escape.end() for escape in escapes if escape.start() < start < escape.end()), start)


def line_before(data: bytes, position: int, size: int = 300) -> bytes:
    return data[max(position - size, 0) : position].rpartition(b"\n")[2]


def before(match: Match, size: int) -> bytes:
    return match.string[max(match.start() - size, 0) : match.start()]


def after(match: Match, size: int) -> bytes:
    return match.string[match.end() : match.end() + size]
