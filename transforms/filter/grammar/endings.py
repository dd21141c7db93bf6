"""Signs that a file was cut off."""

import re

from fimbeam.transforms.syntax.grammars import words
from fimbeam.transforms.syntax.parse import Fault, Parse

_C_TOKEN = re.compile(
    rb"""
    \( | \) | \{ | \}
    | //.* | /\*(?s:.*?)(?:\*/|\Z)
    | "(?>[^"\\\n]++|\\(?s:.))*+"? | '(?:[^'\\\n]|\\.[0-9a-fA-F]{0,8}+)'
    | \#[ \t]*+(?: if | el | endif | define(?>[^\\\n/]++|\\(?s:.)|/\*(?s:.*?)(?:\*/|\Z)|/)*+ )
    """,
    re.VERBOSE,
)


def cut_off(parsed: Parse) -> Fault | None:
    source = parsed.source
    if parsed.grammar.block_comments and (start := _open_comment(parsed)) is not None:
        return Fault("cut_off", start, "a comment is never closed")
    if not parsed.errors:
        return None
    end = len(source.rstrip())
    ends_in_error = parsed.errors[-1][1] >= end
    if parsed.grammar.preprocessed:
        unclosed = _unclosed_in_first_branches(source) if parsed.unclosed > 0 or ends_in_error else 0
    else:
        unclosed = parsed.unclosed if parsed.unclosed > 0 and not _looks_whole(parsed, end) else 0
    if unclosed:
        return Fault("cut_off", end, f"brackets, blocks or quotes still open at the end: {unclosed}")
    if ends_in_error and not source.endswith((b"\n", b")", b"]", b"}", b";")):
        token = parsed.root.descendant_for_byte_range(end - 1, end)
        if token and "comment" not in token.type:
            return Fault("cut_off", end, "the last line is unfinished")
    return None


def _open_comment(parsed: Parse) -> int | None:
    start = parsed.source.find(b"/*", max(parsed.source.rfind(b"*/"), 0))
    token = parsed.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
    if token is None or (token.start_byte < start and not token.is_error):
        return None
    holder = parsed.root.descendant_for_byte_range(start, start + 2)
    if holder and "comment" in holder.type and holder.start_byte < start:
        return None  # Rust's `///*` is a line comment, with nodes inside it.
    return start if "comment" in token.type or parsed.is_code(start, start + 1) else None


def _looks_whole(parsed: Parse, end: int) -> bool:
    """A second opinion, since a parser that has lost its way may take a closing bracket for part of a string."""
    source = parsed.source
    last_line = source[source.rfind(b"\n", 0, end) + 1 :]
    if last_line[:1].isspace() or not last_line.endswith((b"\n", b"}", b";")):
        return False
    if not words(f"{parsed.grammar.openers} then else").isdisjoint(last_line.decode().split()):
        return False
    return all(source.count(pair[:1]) <= source.count(pair[1:]) for pair in (b"()", b"[]", b"{}"))


def _unclosed_in_first_branches(source: bytes) -> int:
    """Brackets and `#if`s left open, outside macro definitions, when each `#if` takes its first branch."""
    depth = 0
    after_first_branch: list[int | None] = []
    for token in _C_TOKEN.findall(source):
        if token in (b"(", b"{"):
            depth += 1
        elif token in (b")", b"}"):
            depth -= 1
        elif token.startswith(b"#"):
            directive = token[1:].lstrip()
            if directive == b"if":
                after_first_branch.append(None)
            elif directive == b"el" and after_first_branch[-1:] == [None]:
                after_first_branch[-1] = depth
            elif directive == b"endif" and after_first_branch and (first := after_first_branch.pop()) is not None:
                depth = first
    return max(depth, 0) + len(after_first_branch)
