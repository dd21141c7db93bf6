"""Signs of the damage that crawls do. An error alone is none: grammars lag their languages and expand no macros."""

import re
from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from fimbeam.transforms.filter.grammar.languages import GRAMMARS
from fimbeam.transforms.filter.grammar.parse import Parse, parse

_CONFLICT = re.compile(rb"\n=======\n")
_PAGE = re.compile(rb"\s*(<(?:!--|!doctype|\?xml|html|head|body|title|h1)\b|<!--)", re.I)
_PLACEHOLDER = re.compile(
    rb"\{\{-? ?[#/.]?[A-Za-z_][\w.| ()'-]{0,80}\}\}|\{%-? ?[a-z]|<%[=-]? |\$\{[A-Za-z_][\w.]{0,80}\}|@[A-Za-z_]\w{1,80}@"
)
_LITERAL = re.compile("string|comment|heredoc|regex|char|preproc_arg|text|token_tree")
_C_TOKEN = re.compile(
    rb"""[(){}]|//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\(?s:.))*+"?|'(?:[^'\\\n]|\\.){1,8}'"""
    rb"""|\#[ \t]*(?:if|el|endif|define(?:[^\\\n/]++|\\(?s:.)|/\*(?s:.*?)(?:\*/|\Z)|/)*+)"""
)


class Fault(NamedTuple):
    reason: str
    offset: int
    what: str


def conflict(source: bytes) -> Fault | None:
    middle = source.find(b"\n=======\n")
    if middle < 0:
        return None
    start = (b"\n" + source).find(b"\n<<<<<<< ")
    if 0 <= start < source.rfind(b"\n=======\n", 0, source.rfind(b"\n>>>>>>> ") + 1):
        return Fault("merge_conflict", start, "conflict markers")
    return None


def web_page(source: bytes, language: str) -> Fault | None:
    if language == "php":
        opens = re.search(rb"<\?(?!xml)", source) or not source.strip()
        return None if opens else Fault("wrong_language", 0, "no PHP opening tag")
    page = _PAGE.match(source)
    return page and Fault("wrong_language", page.start(1), "HTML or XML")


def placeholder(parsed: Parse) -> Fault | None:
    """A template's placeholder in code, where the parser stumbled."""
    source = parsed.source
    for number, match in enumerate(_PLACEHOLDER.finditer(source)):
        start, end = match.span()
        token = parsed.root.descendant_for_byte_range(start, start + 1)
        holder = parsed.root.descendant_for_byte_range(start, end)
        if token and holder and not _LITERAL.search(holder.type):
            after = bisect_left(parsed.errors, start - 40, key=lambda error: error[1])
            near = after < len(parsed.errors) and parsed.errors[after][0] <= end + 40
            if match[0].startswith(b"$") and token.type == "${":
                continue
            if (near or parsed.grammar.lenient) and not _LITERAL.search(token.type):
                return Fault("template", start, "a placeholder that was never filled")
    return None


def cut_off(parsed: Parse) -> Fault | None:
    source = parsed.source
    end = len(source.rstrip())
    comment = source.rfind(b"/*")
    if comment > source.rfind(b"*/") and parsed.errors[-1][1] > comment and not parsed.grammar.lenient:
        token = parsed.root.descendant_for_byte_range(comment, comment + 2)
        if token and not _LITERAL.search(token.type):
            return Fault("cut_off", comment, "a comment is never closed")
    unclosed = parsed.unclosed
    if parsed.grammar.preprocessed and (unclosed or parsed.errors[-1][1] >= end):
        unclosed = _unclosed_in_first_branches(source)
    if unclosed > 0:
        return Fault("cut_off", end, f"the file ends with {unclosed} brackets or blocks open")
    if (
        parsed.errors[-1][1] >= end
        and not source.endswith((b")", b"]", b"}", b";", b"end"), 0, end)
        and not parsed.grammar.preprocessed
    ):
        return Fault("cut_off", end, "the file ends inside a construct")
    return None


def _unclosed_in_first_branches(source: bytes) -> int:
    depth = 0
    taken: list[int | None] = []
    for token in _C_TOKEN.findall(source):
        if token in b"({":
            depth += 1
        elif token in b")}":
            depth -= 1
        elif token.startswith(b"#"):
            word = token[1:].lstrip()[:2]
            if word == b"if":
                taken.append(None)
            elif taken and word == b"el" and taken[-1] is None:
                taken[-1] = depth
            elif taken and word == b"en" and (first := taken.pop()) is not None:
                depth = first
    return max(depth, 0) + len(taken)


def other_language(parsed: Parse) -> Fault | None:
    head = b"\n" + parsed.source[: parsed.errors[0][1] + 2000][:16384]
    if _signature(parsed.language).search(head):
        return None
    for language in GRAMMARS:
        if language not in parsed.grammar.rivals and _signature(language).search(head):
            strays = parse(parsed.source, language).strays
            if strays * 4 < parsed.strays:
                return Fault(
                    "wrong_language",
                    parsed.errors[0][0],
                    f"{parsed.strays} nodes are out of place, {strays} as {language}",
                )
    return None


@cache
def _signature(language: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n(?:%s)" % GRAMMARS[language].signature, re.M)


def too_broken(parsed: Parse, tolerance: float) -> Fault | None:
    share = parsed.strays / (parsed.root.descendant_count + 100)
    if share > tolerance:
        return Fault("syntax", parsed.errors[0][0], f"{share:.1%} of the nodes are out of place, over {tolerance:.1%}")
    return None
