"""Signs that a file is a template which was never filled in."""

import re
from collections.abc import Iterator
from itertools import islice

from fimbeam.transforms.filter.grammar.lexing import lex
from fimbeam.transforms.syntax.parse import Fault, Parse, Span, better_parse

# One pattern each, because a search for a fixed prefix is many times faster than one for a set of characters.
_PLACEHOLDERS = [
    re.compile(rb"\{(?:\{-? ?[#/.]?[A-Za-z_][\w.| ()'-]{0,80}\}\}|%-? ?[a-z])"),
    re.compile(rb"<%[=-]? .{1,200}%>"),
    re.compile(rb"\$\{[A-Za-z_][\w.]{0,80}\}"),
    re.compile(rb"@[A-Za-z_]\w{1,80}@"),
]
# A variable, a Go template for `docker --format`, PulseAudio's names for devices, and what `sed` or `${a//` replaces.
_SHELL_WORD = re.compile(rb"\$\{|\{\{\.|@DEFAULT_|(?<=\bs)@|(?<=\bs[^\w\s])|(?<=\w//)")
_BLOCK_IN_BLOCK = re.compile(rb"\{\{ ?(?!cookiecutter\.)\w")
_MAX_PLACEHOLDERS = 200
_NEAR = 40
_WHAT = "a placeholder stands in the code"


def placeholder(parsed: Parse) -> Fault | None:
    """A placeholder where the parser stumbled. Either it is plainly in the code, or filling it in mends the file."""
    spans = list(_suspects(parsed)) if parsed.errors or parsed.grammar.lenient else []
    in_code = [span for span in spans if _is_in_code(parsed, span)]
    if in_code and (not _may_be_code(parsed, in_code) or _mended_by_filling(parsed, in_code, parsed.strays)):
        return Fault("unfilled_template", in_code[0][0], _WHAT)
    in_errors = [span for span in spans if not parsed.is_sound(span)]
    if in_errors and _mended_by_filling(parsed, in_errors, 1):
        return Fault("unfilled_template", in_errors[0][0], _WHAT)
    return None


def _suspects(parsed: Parse) -> Iterator[Span]:
    for pattern in _PLACEHOLDERS:
        for match in islice(pattern.finditer(parsed.source), _MAX_PLACEHOLDERS):
            start, end = match.span()
            stumbled = parsed.grammar.lenient or not parsed.is_sound((start - _NEAR, end + _NEAR))
            if stumbled and not _is_own_syntax(parsed, start):
                yield start, end


def _is_in_code(parsed: Parse, span: Span) -> bool:
    """The lexer must agree, since a parser that has lost its way takes strings for code."""
    first = span[0], span[0] + 1
    return parsed.is_code(*first) and parsed.is_code(*span) and not lex(parsed.source, parsed.language).is_text(*first)


def _may_be_code(parsed: Parse, spans: list[Span]) -> bool:
    """`{{name}}` is also a list in a list, or an object in JSX."""
    return not parsed.grammar.lenient and all(_BLOCK_IN_BLOCK.match(parsed.source, start) for start, _ in spans)


def _is_own_syntax(parsed: Parse, start: int) -> bool:
    source = parsed.source
    if parsed.language == "shell":
        return _SHELL_WORD.match(source, start) is not None
    if not source.startswith(b"${", start):
        return False
    if source.count(b"`", source.rfind(b"\n", 0, start) + 1, start) % 2:
        return True  # JavaScript's template string, as Emscripten's macros hold it in C.
    if parsed.language == "scala":  # A macro's splice.
        is_body = source[max(start - _NEAR, 0) : start].rstrip().endswith(b"=")
        return b"scala.quoted" in source or (is_body and b"inline def" in source)
    return parsed.language == "powershell"


def _mended_by_filling(parsed: Parse, spans: list[Span], strays: int) -> bool:
    """Whether names in their places leave fewer than that many strays."""
    filled = bytearray(parsed.source)
    for start, end in spans:
        filled[start:end] = b"x" * (end - start)
    better = better_parse(bytes(filled), parsed.language, strays)
    return better is not None and any(map(better.is_sound, spans))
