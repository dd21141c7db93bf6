"""Finds where the values in a stream of JSON begin and end, in bounded memory.

It parses none of them. A streaming parser stops at NaN or a bad byte and holds a string of any length, where a row of
a data set must meet the same fate in an array as on a line of its own.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain

from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.read.containers import Damage, open_stream

_BLOCK = 256 * KIB
_AHEAD = 256
"""So many bytes are always at hand, so that no block ends between a backslash and what it escapes."""
_LONGEST_KEY = 64 * KIB
# With Ctrl-Z and the bytes of a byte-order mark, which stand between files that were joined.
_SPACE = re.compile(rb"[\s\x1a\xef\xbb\xbf]*+")
_SCALAR = re.compile(rb"[\w.+-]*+")
_IN_STRING = re.compile(rb'(?>[^"\\]++|\\.)*+', re.DOTALL)
_BETWEEN_SIGNS = re.compile(rb'[^"\[\]{}]*+')


class Scanner:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._data = b""
        self._at = 0
        self._earlier_lines = 0
        self._value: list[bytes] = []
        self._room = 0
        """How many more of the bytes that are passed go into the value."""

    def peek(self) -> bytes:
        """The next byte that is not space; empty at the end."""
        return self._pass(_SPACE)

    def start(self) -> bytes:
        """How the next value starts, without spaces."""
        self.peek()
        return b"".join(self._data[self._at : self._at + _AHEAD].split())

    def take(self, sign: bytes) -> bool:
        found = self.peek() == sign
        self._at += found
        return found

    def value(self, most: int = 1) -> bytes:
        """Passes the next value, and gives at most so many of its first bytes."""
        sign = self.peek()
        self._value, self._room = [], most
        if sign in (b'"', b"[", b"{"):
            self._pass_enclosed(sign)
        else:
            self._pass(_SCALAR)
        self._room = 0
        if not (value := b"".join(self._value)):
            raise self.damage()
        return value

    def entries(self) -> Iterator[str]:
        """Stops before each value of the next array or object, for the caller to pass it. Gives its key, if any."""
        close = b"]" if self.take(b"[") else b"}"
        if close == b"}":
            self._expect(b"{")
        while not self.take(close):
            yield self._key() if close == b"}" else ""
            if self.peek() != close:
                self._expect(b",")

    def damage(self) -> Damage:
        line = self._earlier_lines + self._data.count(b"\n", 0, self._at) + 1
        return Damage(f"it is not JSON at line {line}" if self._at < len(self._data) else "it ends too soon")

    def _key(self) -> str:
        with suppress(ValueError):
            if self.peek() == b'"':
                key: str = json.loads(self.value(_LONGEST_KEY).decode(errors="replace"))
                self._expect(b":")
                return key
        raise self.damage()

    def _expect(self, sign: bytes) -> None:
        if not self.take(sign):
            raise self.damage()

    def _pass_enclosed(self, sign: bytes) -> None:
        depth = 0
        while sign:
            self._advance(self._at + 1)
            if sign != b'"':
                depth += 1 if sign in b"[{" else -1
            elif self._pass(_IN_STRING) == b'"':
                self._advance(self._at + 1)
            else:
                break
            if not depth:
                return
            sign = self._pass(_BETWEEN_SIGNS)
        raise Damage("it ends too soon")

    def _pass(self, pattern: re.Pattern[bytes]) -> bytes:
        """Passes all that the pattern matches, and gives the byte after it."""
        while match := pattern.match(self._data, self._at):
            self._advance(match.end())
            if self._at < len(self._data) - _AHEAD or not (block := next(self._blocks, b"")):
                break
            self._earlier_lines += self._data.count(b"\n", 0, self._at)
            self._data, self._at = self._data[self._at :] + block, 0
        return self._data[self._at : self._at + 1]

    def _advance(self, end: int) -> None:
        if self._room > 0:
            self._value.append(self._data[self._at : min(end, self._at + self._room)])
            self._room -= end - self._at
        self._at = end


@contextmanager
def scanning(location: str) -> Iterator[Scanner]:
    """A scanner at the start of the file, which is decompressed and turned into UTF-8."""
    with open_stream(location) as stream:
        blocks = chain([head := stream.read(4)], iter(partial(stream.read, _BLOCK), b""))
        if is_utf8(head):
            yield Scanner(blocks)
        else:
            yield Scanner(map(str.encode, codecs.iterdecode(blocks, json.detect_encoding(head))))


def is_utf8(head: bytes) -> bool:
    """Windows PowerShell writes UTF-16."""
    return json.detect_encoding(head).startswith("utf-8")
