"""The comments near the top of a file, in any language, without a parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fimbeam.transforms.syntax.license import license_header_end

_HEAD = 1500
"""Characters examined after the licence."""
_LONGEST = 400
_BLOCKS = {"/*": "*/", "<!--": "-->", '"""': '"""', "'''": "'''", "(*": "*)", "{-": "-}", "<#": "#>", "--[[": "]]"}
_BLOCK = re.compile(rf"[ \t]*+(?:<\?php +|r)?({'|'.join(map(re.escape, _BLOCKS))})")
_LINE = re.compile(
    r"[ \t]*+(?:(?:<\?php +)?//|\*|#(?![a-z])|--|;|%|!|' |::|\.\.|\.\\\"|\{#|dnl\b|(?i:@?rem)\b|This |$)"
)
_MARKS = re.compile(r"(?>[^\w@<\"`]+|(?i:<\?php|dnl|@?rem)\b|<[!#]|\"\"\"|r\"\"\")*+")
_DIRECTIVE = re.compile(r"^#!|coding[:=]|go:build|lint|://")
_PREAMBLE = re.compile(r"#if|#el|#define|#pragma|#line|<\?|<!(?i:doctype)|<html|package |@echo|['\"]use \w+['\"]")
# Past an assignment or the start of a long string or a listing, a banner is what a generator writes, or an example.
_CODE = re.compile(r"""[\w\])] ?[:+]?= |<<[-~]?['"]?[A-Z]|[(,] ?(?:`|\"\"\"|''')|\w (?:f?\"\"\"|''')|^```""")


class Comment(NamedTuple):
    """A line of a comment, with the lines that finish its sentence."""

    line: int
    words: str
    """In lower case, without the marks in front."""
    is_header: bool
    """It stands above all code."""


def head_of(text: str) -> str:
    return text[: license_header_end(text) + _HEAD]


def comments_in(text: str, language: str) -> Iterator[Comment]:
    held, is_open = Comment(0, "", False), False
    for number, line, is_header in _comment_lines(text, language):
        bare = _MARKS.sub("", line[:_LONGEST], count=1).rstrip()
        if is_open and bare[:1].islower():
            held = held._replace(words=f"{held.words} {bare.lower()}"[:_LONGEST])
        else:
            if held.words:
                yield held
            held = Comment(number, bare.lower(), is_header)
        is_open = (bare[-1:].islower() or bare.endswith(",")) and not _DIRECTIVE.search(line)
    if held.words:
        yield held


def _comment_lines(text: str, language: str) -> Iterator[tuple[int, str, bool]]:
    """A line of code comes as an empty one, which ends a sentence."""
    is_header, closing = True, ""
    for number, line in enumerate(text.split("\n"), 1):
        if closing:
            closing = "" if closing in line else closing
        elif block := _BLOCK.match(line):
            closing = "" if _BLOCKS[block[1]] in line[block.end() :] else _BLOCKS[block[1]]
        elif not _LINE.match(line):
            if _CODE.search(line):
                return
            is_header, line = is_header and bool(_PREAMBLE.match(line)), ""
        elif language == "markdown":
            # What looks like a comment is a heading or a list.
            yield number, line, False
            continue
        yield number, line, is_header
