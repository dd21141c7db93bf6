"""Reads a literal in any language, such that a word in the place of its content leaves the syntax whole."""

import re
from collections.abc import Iterator

from fimbeam.transforms.scrub.detector import Span
from fimbeam.transforms.scrub.randomness import looks_random

_OPENING = re.compile(rb"""(?:u8|br|r#{1,3}|[bBrRuULNE@])?("{3}|'{3}|\\?["'`]|&quot;)""")
# An apostrophe after a word or an ampersand opens nothing: `don't`, `&'static`.
_CLOSED_STRINGS = re.compile(
    rb"""(?>[^"'`]++|"(?>[^"\\]++|\\.)*+"|`[^`]*+`|(?<=[\w&<])(?<!\b[bfru])'|'(?>[^'\\]++|\\.)*+')*+(.?)"""
)
_CODE_BETWEEN_STRINGS = re.compile(rb"[+.,&|%)\]};:].*[+.,&|(\[{=:]|[,:;)].*")
# It stops at a full stop, at the end of a comment and at the next field of a query.
_BARE = re.compile(
    rb"""(?!#)(?>[^\s"'`\\<>(){}\[\],;|&.*-]++|\.(?!\s)|\*(?!/)|-(?!->)|&(?!amp;|&|\w+=|["'\s]))++"""
    rb"""(?=[\s"'`,;)}\]|&.*-]|(?<=[?%])>|\\[nr"]|</|\Z)"""
)
# Up to a statement's next string: not past its end, a comment, or a label that the string belongs to.
_ONWARDS = re.compile(
    rb"""(?>::|\?:|\s:|(?<=[=(\[,|?])\n|:?\n\s*return\b|(?i:default\w*)\s?[:=]|\)\s*\.\w*(?i:or|default)
    |(?!\)\s*\.|&&|//|=>)[^"'`;:=\n\#]){0,120}+""",
    re.VERBOSE,
)
_NEXT_PIECE = re.compile(rb"""(?:(?:\\n)?(["'])[\s+.\\]{1,80}+\1|\n[ \t]*+)([A-Za-z0-9+/]{16,}+=*+)(?=["'\\\n])""")
_IS_LABEL = re.compile(rb"[ \t]*(?::|=>|to )")
_LONGEST = 4000
_MOST_STRINGS = 4


def open_quote(lead: bytes) -> bytes:
    """The quote of the string that is open after this start of a line, or nothing."""
    quote: bytes = _CLOSED_STRINGS.findall(lead)[0]
    return quote


def quoted(data: bytes, position: int, inside: bytes = b"") -> Span | None:
    """The content of the string that opens there. `inside` is the quote of a string around it."""
    opening = _OPENING.match(data, position)
    if not opening or opening[1] == inside:
        return None
    quote, start = opening[1], opening.end()
    end = data.find(quote, start, start + _LONGEST)
    content = data[start : max(start, end)]
    if end < 0 or b"\n" in content or content.endswith(b"\\") or (inside and inside in content):
        return None
    # What seemed to open a string may have closed one, as in `"password=" + word + "&next=1"`.
    is_inside_out = data[end + len(quote) : end + len(quote) + 1].isalnum() or _CODE_BETWEEN_STRINGS.fullmatch(content)
    return None if is_inside_out else (start, end)


def bare(data: bytes, position: int) -> Span | None:
    """The unquoted word there, unless a bracket shows that it starts an expression."""
    word = _BARE.match(data, position, position + _LONGEST)
    return word.span() if word and len(word[0]) < _LONGEST else None


def later_strings(data: bytes, position: int, depth: int) -> Iterator[Span]:
    """The next strings of the expression that starts there, inside `depth` brackets."""
    for _ in range(_MOST_STRINGS):
        gap = onwards[0] if (onwards := _ONWARDS.match(data, position)) else b""
        depth += sum(map(gap.count, b"([{")) - sum(map(gap.count, b")]}"))
        span = quoted(data, position + len(gap))
        if not span or (b"," in gap and depth <= 0) or (b"?" not in gap and is_label(data, span)):
            return
        yield span
        position = span[1] + 1


def continuation(data: bytes, end: int) -> Iterator[Span]:
    """The further pieces of a long value that is broken over lines or strings."""
    while (piece := _NEXT_PIECE.match(data, end)) and looks_random(piece[2]):
        yield piece.span(2)
        end = piece.end()


def is_label(data: bytes, string: Span) -> bool:
    return bool(_IS_LABEL.match(data, string[1] + 1))


def is_paired(text: bytes) -> bool:
    return all(text.count(opener) == text.count(closer) for opener, closer in (b"()", b"[]", b"{}"))
