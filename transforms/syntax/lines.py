"""A file as lines of code. Brackets and indentation tell where its statements and blocks end."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.syntax.blanking import blanked
from fimbeam.transforms.syntax.languages import PROSE

TEXT_LANGUAGES = ("markdown", "restructuredtext", "asciidoc", "text", "org", "rdoc", "tex", PROSE, "")
IS_WORD = bytes(chr(byte).isalnum() or byte == ord("_") or byte > 127 for byte in range(256))
"""For `translate`: 1 for each byte that can be in a name."""

_OPENERS, _CLOSERS = b"([{", b")]}"
_DEPTH_CHANGE = bytes(1 if byte in _OPENERS else 255 if byte in _CLOSERS else 0 for byte in range(256))
_BRACKET = re.compile(rb"[][(){}]")
_INDENT = re.compile(rb"[ \t]*+(?=\S)")
_GOES_ON = re.compile(
    rb"[ \t]*+(?:[{.|?:]|&&|\+ |(?:else|elif|elsif|elseif|except|catch|finally|rescue|ensure|when|where)\b)"
)
_ENDS_BLOCK = re.compile(rb"[ \t]*+(?:end|fi|done|esac|until|then|do)\b(?! ?[=:(.\[{])")
_AT_SIGNS = re.compile(rb"(?>@[\w.:]++(?:\(.*\))?\s*+)++", re.DOTALL)
_DECORATORS = {
    **dict.fromkeys(("python", "java", "kotlin", "scala", "swift", "javascript", "typescript", "tsx"), _AT_SIGNS),
    **dict.fromkeys(("rust", "php", "c#"), re.compile(rb"#?\[.*\]", re.DOTALL)),
}
_UNFINISHED = tuple(bytes([sign]) for sign in b",([\\=+-*/&|.")


class Lines:
    """Lines are numbered from 0, and offsets count bytes."""

    def __init__(self, data: bytes, language: str) -> None:
        self.data = data
        self.language = language
        self.code = data if language in TEXT_LANGUAGES else blanked(data, language)
        self.bounds = np.flatnonzero(np.frombuffer(b"\n" + data.removesuffix(b"\n") + b"\n", np.uint8) == 10)
        """Where each line starts, and where one more would."""
        self.lengths = self.bounds[1:] - self.bounds[:-1]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def starts(self) -> list[int]:
        """`bounds`, for look-ups one at a time."""
        starts: list[int] = self.bounds.tolist()
        return starts

    @cached_property
    def has_code(self) -> NDArray[np.bool_]:
        """For each line, whether it has a word outside comments, imports and strings."""
        return np.logical_or.reduceat(_values(self.code, IS_WORD, np.bool_), self.bounds[:-1])

    @cached_property
    def has_words(self) -> NDArray[np.bool_]:
        return np.logical_or.reduceat(_values(self.data, IS_WORD, np.bool_), self.bounds[:-1])

    @cached_property
    def depths(self) -> list[int]:
        """The brackets that are open at each of the bounds."""
        changes = _values(self.code, _DEPTH_CHANGE, np.int8)
        brackets = np.flatnonzero(changes != 0)
        depths: list[int] = np.append(0, changes[brackets].cumsum())[brackets.searchsorted(self.bounds)].tolist()
        return depths

    def end(self, line: int) -> int:
        """Before its line end."""
        return self.starts[line + 1] - 1

    def indent(self, line: int) -> int | None:
        """None for a line that has no code, or that goes on with a string."""
        start = self.starts[line]
        match = _INDENT.match(self.code, start)
        return match.end() - start if match and self.code[start - 1 : start] in (b"", b"\n") else None

    def statement_end(self, line: int, reach: int) -> int | None:
        """The last line of the statement that begins on this one, if one does and it has at most `reach` lines."""
        if (own := self.indent(line)) is None or not self._begins_statement(line):
            return None
        part = line
        for following in self._lines_left_of(own + 1, line, reach):
            if self._decorates(part, following):
                part = following
            elif self.indent(following) != own or not self._continues(following):
                last = self._last_before(following, line)
                return None if last is None or self._is_unfinished(last) else last
        return None

    def block_end(self, line: int, reach: int) -> int | None:
        """The last line of the block that this one is in, without what closes it. The outermost block is the file."""
        if (own := self.indent(line)) is None:
            return None
        following = next(self._lines_left_of(own, line, reach), None)
        return None if following is None else self._last_before(following, line)

    def closing_bracket(self, line: int, offset: int, reach: int) -> int | None:
        """Where the innermost round or square bracket closes that the line has opened before the offset."""
        opened = []
        for bracket in _BRACKET.findall(self.code, self.starts[line], offset):
            if bracket in _OPENERS:
                opened.append(bracket)
            elif opened:
                opened.pop()
        if not opened or opened[-1] == b"{":
            return None
        depth = 1
        for match in _BRACKET.finditer(self.code, offset, offset + reach):
            depth += 1 if match[0] in _OPENERS else -1
            if not depth:
                return match.start()
        return None

    def _lines_left_of(self, column: int, line: int, reach: int) -> Iterator[int]:
        """The next lines that are indented less, outside the brackets that this one opens. The file's end is one."""
        starts, depths, stop = self.starts, self.depths, min(line + reach + 1, len(self))
        matches = _indented_less(column).finditer(self.code, self.end(line), starts[stop]) if column else ()
        following = (bisect_right(starts, match.start() + 1, line) - 1 for match in matches)
        for other in chain(following, [stop] if stop == len(self) else ()):
            if depths[other] <= depths[line]:
                yield other

    def _last_before(self, following: int, first: int) -> int | None:
        if self.depths[following] != self.depths[first]:
            return None
        last = next(line for line in range(following - 1, first - 1, -1) if self._code_of(line))
        # Its body is then only imports, which are blanked out.
        return None if self._code_of(last).endswith(b":") else last

    def _begins_statement(self, line: int) -> bool:
        if self.language == "python" and self.depths[line]:
            return False
        before = next((other for other in range(line - 1, max(line - 9, -1), -1) if self._code_of(other)), None)
        closes = self._code_of(line)[:1] in _CLOSERS
        return not (closes or self._continues(line) or (before is not None and self._is_unfinished(before)))

    def _continues(self, line: int) -> bool:
        start = self.starts[line]
        return bool(_GOES_ON.match(self.code, start) or _ENDS_BLOCK.match(self.code, start))

    def _decorates(self, first: int, following: int) -> bool:
        """Whether the lines between are only decorators, annotations or attributes."""
        pattern = _DECORATORS.get(self.language)
        return bool(pattern and pattern.fullmatch(self.code[self.starts[first] : self.starts[following]].strip()))

    def _is_unfinished(self, line: int) -> bool:
        code = self._code_of(line)
        is_decorator = code.startswith((b"@", b"#["))
        return code.endswith(_UNFINISHED) and not code.endswith((b"++", b"--")) and not is_decorator

    def _code_of(self, line: int) -> bytes:
        return self.code[self.starts[line] : self.starts[line + 1]].strip()


def _values(text: bytes, table: bytes, kind: type[np.generic]) -> NDArray[Any]:
    """One for each byte, and one for a last line end."""
    return np.frombuffer((text + b"\n").translate(table), kind)


@cache
def _indented_less(column: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]{0,%d}+\S" % (column - 1))
