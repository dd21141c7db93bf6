"""Linguist's attributes in `.gitattributes` files, by git's rules."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from fimbeam.transforms.core.patterns import PatternSet
from fimbeam.transforms.read.wildmatch import translate
from fimbeam.transforms.syntax.languages import normal_language

NAME = ".gitattributes"
_LANGUAGE, _FLAGS = "linguist-language", ("linguist-generated", "linguist-vendored")

_State = tuple[str, str | bool | None]
"""An attribute with its value: `a=b`, or true for `a`, false for `-a` and none for `!a`."""
_Macros = Mapping[str, list[_State]]

_MACRO = b"[attr]"
_LONGEST_LINE = 2047
_PATTERN = re.compile(rb'[ \t]*+(?:"((?>[^"\\]|\\[0-3][0-7]{2}|\\["\\abfnrtv])*+)"|([^#\s]\S*))')
_STATE = re.compile(r"([-!]?)([\w.][\w.-]*)(?:=(.*))?", re.ASCII)
_PATTERNS_IN_A_SET = 100
"""RE2 bounds a set's memory."""


class Attributes:
    """One file's lines that bear on Linguist's attributes, and the files of the folders above it."""

    def __init__(self, text: str, folder: str, outer: "Attributes | None") -> None:
        lines = list(_lines(text))
        self._folder, self._outer = folder, outer
        # Git takes macros from the top file alone.
        self._macros: _Macros = outer._macros if outer else _macros(lines)
        wanted = {_LANGUAGE, *_FLAGS, *self._macros}
        rules = [
            (pattern, states)
            for pattern, states in lines
            if not pattern.startswith((_MACRO, b"!")) and any(name in wanted for name, _ in states)
        ]
        self._states = [states for _, states in rules]
        self._sets = _compiled(tuple(pattern for pattern, _ in rules))

    def of(self, path: str) -> tuple[str, str]:
        """The file's language, and its flags as `Document.attributes` holds them."""
        values: dict[str, str | bool | None] = {}
        # The last word on an attribute stands, so the states are taken from the end.
        pending = self._matching_states(path)
        while pending:
            name, value = pending.pop()
            if name not in values:
                values[name] = value
                pending += self._macros.get(name, ()) if value is True else ()
        language = values.get(_LANGUAGE)
        flags = (_flag(name, value) for name in _FLAGS if (value := values.get(name)) is not None)
        return normal_language(language) if isinstance(language, str) else "", " ".join(flags)

    def _matching_states(self, path: str) -> list[_State]:
        states: list[_State] = []
        file: Attributes | None = self
        while file:
            states[:0] = file._own_states(path[len(file._folder) :].encode(errors="surrogateescape"))
            file = file._outer
        return states

    def _own_states(self, path: bytes) -> Iterator[_State]:
        for number, patterns in enumerate(self._sets):
            for found in patterns.found(path):
                yield from self._states[number * _PATTERNS_IN_A_SET + found]


def _flag(name: str, value: str | bool) -> str:
    return f"-{name}" if str(value).lower() == "false" else name


def _macros(lines: Sequence[tuple[bytes, list[_State]]]) -> _Macros:
    return {name.removeprefix(_MACRO).decode("latin-1"): states for name, states in lines if name.startswith(_MACRO)}


def _lines(text: str) -> Iterator[tuple[bytes, list[_State]]]:
    """Each pattern with its states. As in git, a line with a fault counts for nothing."""
    for line in text.encode().split(b"\n"):
        if len(line) > _LONGEST_LINE or not (start := _PATTERN.match(line)):
            continue
        words = [_STATE.fullmatch(word.decode()) for word in line[start.end() :].split()]
        if all(words):
            pattern = start[2] or codecs.decode(start[1], "unicode_escape").encode("latin-1")
            yield pattern, [_state(*word.groups()) for word in words if word]


def _state(sign: str, name: str, value: str | None) -> _State:
    if sign:
        return name, False if sign == "-" else None
    return name, True if value is None else value


@lru_cache(maxsize=16)
def _compiled(patterns: tuple[bytes, ...]) -> list[PatternSet]:
    starts = range(0, len(patterns), _PATTERNS_IN_A_SET)
    return [PatternSet([translate(it) for it in patterns[start : start + _PATTERNS_IN_A_SET]]) for start in starts]
