"""What a detector is: a pattern that proposes places, and a function that looks closer at each."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

Match = re.Match[bytes]
Spans = Iterable[tuple[int, int]]

_ESCAPE = rb"(?:\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[A-Za-z])|%[0-9A-F]{2})"
_ESCAPE_AHEAD = re.compile(_ESCAPE)
_ESCAPE_BEHIND = re.compile(_ESCAPE + rb"\Z")


class Detector(NamedTuple):
    kind: str
    pattern: str
    """In RE2's syntax."""
    spans: Callable[[Match], Spans]
    """What to replace at a match: nothing, for a look-alike."""
    placeholder: Callable[[int], str]
    """What stands for the nth different value in a text, from 1. No detector matches it."""


def starts_word(data: bytes, start: int) -> bool:
    """Whether no letter or digit comes just before, other than the end of an escape such as `\\n` or `%20`."""
    return not data[max(start - 1, 0) : start].isalnum() or bool(_ESCAPE_BEHIND.search(data, max(start - 10, 0), start))


def past_escape(match: Match) -> int:
    """Where the match starts, without the `n` of a `\\n` or the `20` of a `%20` that it began inside."""
    escape = _ESCAPE_AHEAD.match(match.string, max(match.start() - 1, 0))
    return escape.end() if escape else match.start()


def before(match: Match, size: int) -> bytes:
    return match.string[max(match.start() - size, 0) : match.start()]


def after(match: Match, size: int) -> bytes:
    return match.string[match.end() : match.end() + size]
