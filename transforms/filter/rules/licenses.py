"""Reads SPDX licence expressions, and lists of licences as data sets store them."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

UNKNOWN = "unknown"
_HEAD = 8192
_TAG = re.compile(r"(?i)SPDX-License-Identifier:[ \t]*([\w.+:() \t-]*)")
_OPERATORS = re.compile(r"([(),;/]|(?<![^\s)])(?:and|or|with)(?![^\s(]))")
_NO_LICENCE = frozenset(("noassertion", "none", "null", "other", "no-license", "no_license"))


def declared(text: str) -> str:
    """The expression on the file's SPDX line, if it has one."""
    tag = _TAG.search(text, 0, _HEAD)
    return tag[1].rstrip(" \t-") if tag else ""


def is_in(name: str, patterns: tuple[str, ...]) -> bool:
    globs = ["-".join(pattern.lower().split()) for pattern in patterns]
    return any(fnmatchcase(spelling, glob) for spelling in spellings(name) for glob in globs)


def mentions(expression: str, pattern: str) -> bool:
    names = [token for token in _tokens(expression) if token and not _OPERATORS.fullmatch(token)]
    return any(is_in(name, (pattern,)) for name in names or [UNKNOWN])


def spellings(name: str) -> set[str]:
    """The names that select a licence: `gpl-2.0-or-later` is also `gpl-2.0+`, and a kind of `gpl-2.0`."""
    base = name.removesuffix("+").removesuffix("-or-later").removesuffix("-only")
    is_open_ended = name.endswith(("+", "-or-later"))
    return {base, f"{base}+", f"{base}-or-later"} if is_open_ended else {base, f"{base}-only"}


def permits(expression: str, is_wanted: Callable[[str], bool]) -> bool:
    """Whether the wanted licences are enough: one side of each OR, and both sides of each AND or comma."""
    # Each open bracket holds whether a finished alternative is enough, and whether the current one is so far.
    levels = [[False, True]]
    previous, named = "", False
    for token in _tokens(expression):
        if token == "(":
            levels.append([False, True])
        elif token == ")":
            _close(levels)
        elif token in ("or", "/"):
            levels[-1] = [any(levels[-1]), True]
        elif token in (",", ";"):
            # Each entry of a list is a whole expression, so what came before it must be enough alone.
            if len(levels) == 1 and not any(levels[0]):
                return False
            levels[-1] = [False, any(levels[-1])]
        elif token not in ("", "and", "with") and previous != "with":
            levels[-1][1] &= is_wanted(token)
            named = True
        previous = token or previous
    while len(levels) > 1:
        _close(levels)
    return any(levels[0]) if named else is_wanted(UNKNOWN)


def _tokens(expression: str) -> list[str]:
    tokens = ("-".join(piece.strip(" \t\n[]\"'").split()) for piece in _OPERATORS.split(expression.lower()))
    return [UNKNOWN if token in _NO_LICENCE else token for token in tokens]


def _close(levels: list[list[bool]]) -> None:
    if len(levels) > 1:
        is_enough = any(levels.pop())
        levels[-1][1] &= is_enough
