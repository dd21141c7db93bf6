"""One grammar's reading of a file, with the places where it failed."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.syntax.grammars import GRAMMARS, Grammar, parser_for, words

Span = tuple[int, int]

MAX_RECOVERY = 500
"""In hundreds of steps. Recovery can take quadratic time, and steps, unlike seconds, are the same on every machine."""
SMALL_FILE = 100
"""Nodes added to every file's count, so that one piece of new syntax does not condemn a file of two lines."""
_MAX_INDENT = 256
_NOT_CODE = re.compile(
    r"string|comment|heredoc|regex|char|text|preproc_arg|token_tree|interpolation|expansion|substitution"
)


class Fault(NamedTuple):
    """What a rule finds wrong with a file, and where."""

    reason: str
    offset: int
    what: str

    def rejection(self, source: bytes) -> Rejection:
        line = source.count(b"\n", 0, self.offset) + 1
        before = source[source.rfind(b"\n", 0, self.offset) + 1 : self.offset]
        return Rejection(self.reason, f"{line}:{len(before.decode(errors='ignore')) + 1}: {self.what}")


@dataclass(frozen=True)
class Parse:
    source: bytes
    language: str
    root: Node
    errors: list[Span]
    """The byte ranges of the outermost error nodes and missing tokens, in order."""
    strays: int
    """The nodes that the grammar could not place, and the tokens that it made up."""
    unclosed: int
    """How many more brackets, blocks and quotes open than close."""
    first_recovery: int
    """Where the first error ends, be it inside another. One that reaches the end may be a cut, and no other can."""

    @property
    def grammar(self) -> Grammar:
        return GRAMMARS[self.language]

    @property
    def share(self) -> float:
        """Bytes in error nodes would be a poor measure: one macro can wrap a whole file of sound functions in one."""
        return self.strays / (self.root.descendant_count + SMALL_FILE)

    def is_sound(self, span: Span) -> bool:
        """Whether the range neither overlaps nor borders on an error."""
        after = bisect_left(self.errors, span[0], key=itemgetter(1))
        return after == len(self.errors) or self.errors[after][0] > span[1]

    def is_code(self, start: int, end: int) -> bool:
        """Whether the smallest node around the range is other than a comment, a literal or a macro's text."""
        node = self.root.descendant_for_byte_range(start, end)
        return node is not None and not _NOT_CODE.search(node.type)

    def line_start(self, offset: int) -> int | None:
        """The start of the line, if only indentation stands before `offset`."""
        floor = offset - _MAX_INDENT if offset > _MAX_INDENT else 0
        start = floor + len(self.source[floor:offset].rstrip(b" \t"))
        return start if start == 0 or self.source[start - 1] == 0x0A else None


def parse(source: bytes, language: str) -> Parse:
    """Raises `Rejection`. Visits only the paths to errors: what parsed is in place, and its brackets match."""
    root = _root(source, language)
    if not root.has_error:
        return Parse(source, language, root, [], 0, 0, len(source))
    errors: list[Span] = []
    stray: list[str] = []
    missing: list[str] = []
    first_recovery = len(source)
    pending = [root]
    while pending:
        node = pending.pop()
        children = node.children
        broken = [child for child in children if child.has_error]
        pending += reversed(broken)
        if node.is_error:
            stray += [child.type for child in children if not child.is_extra] or [node.type]
        elif broken:
            continue
        else:
            missing.append(node.type if node.is_missing else "")  # The tree hides some tokens, such as line ends.
        first_recovery = min(first_recovery, node.end_byte)
        if not errors or node.start_byte >= errors[-1][1]:
            errors.append(node.byte_range)
    surplus = Counter(stray)
    surplus.subtract(missing)
    openers, closers = words(GRAMMARS[language].openers), words(GRAMMARS[language].closers)
    unclosed = sum(count * ((token in openers) - (token in closers)) for token, count in surplus.items())
    unclosed += sum(surplus[quote] % 2 for quote in "\"'`")
    return Parse(source, language, root, errors, len(stray) + len(missing), unclosed, first_recovery)


def better_parse(source: bytes, language: str, strays: float) -> Parse | None:
    """The language's parse, if it has fewer than that many strays."""
    try:
        parsed = parse(source, language) if strays else None
    except Rejection:
        return None
    return parsed if parsed and parsed.strays < strays else None


def _root(source: bytes, language: str) -> Node:
    recovery = stalled = reached = 0
    # A parser also stands still while it balances the finished tree, which takes longer for a larger file.
    max_stalled = MAX_RECOVERY + len(source) // 10

    def give_up(offset: int, recovering: bool) -> bool:
        nonlocal recovery, stalled, reached
        recovery += recovering
        stalled = stalled + 1 if offset == reached else 0
        reached = offset
        return recovery > MAX_RECOVERY or stalled > max_stalled

    # Some grammars need a line end after the last line, and Kotlin's scanner can hang without one.
    view = memoryview(source if source.endswith(b"\n") else source + b"\n")
    try:
        # The binding reports progress only when it reads through a function.
        return parser_for(language).parse(lambda offset, _: view[offset:], progress_callback=give_up).root_node
    except ValueError:
        what = f"over {100 * MAX_RECOVERY} steps spent recovering from errors"
        raise Fault("parser_lost", reached, what).rejection(source) from None
