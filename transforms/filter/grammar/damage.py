"""Signs of the damage that crawls do. An error alone is none: grammars lag their languages and expand no macros."""

import re
from functools import cache

from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.parse import Fault, Parse, better_parse

_PAGE = re.compile(rb"(?is)\s*+(?:<!--.{0,1000}?-->\s{0,100})?(<(?:!doctype|\?xml|html|head|body|title|h1)\b)")
_PHP = re.compile(rb"<\?(?!xml)")
# One pattern each, because a search for a fixed prefix is many times faster than one for a set of characters.
_PLACEHOLDERS = [
    re.compile(rb"\{(?:\{-? ?[#/.]?[A-Za-z_][\w.| ()'-]{0,80}\}\}|%-? ?[a-z])"),
    re.compile(rb"<%[=-]? .{1,200}%>"),
    re.compile(rb"\$\{[A-Za-z_][\w.]{0,80}\}"),
    re.compile(rb"@[A-Za-z_]\w{1,80}@"),
]
_MAX_PLACEHOLDERS = 200
_NEAR = 40
_HEAD = 8192


def conflict(source: bytes) -> Fault | None:
    end = source.find(b"\n>>>>>>> ")
    if end < 0:
        return None
    start = (b"\n" + source).find(b"\n<<<<<<< ")
    if start >= 0 and source.find(b"\n=======\n", start, source.rfind(b"\n>>>>>>> ") + 1) >= 0:
        return Fault("merge_conflict", start, "a merge left its markers")
    return None


def web_page(source: bytes, language: str) -> Fault | None:
    """No parser objects: a page is JSX to JavaScript, and any text is output to PHP."""
    if language == "php":
        return None if _PHP.search(source) or not source.strip() else Fault("wrong_language", 0, "no PHP opening tag")
    page = _PAGE.match(source)
    return Fault("wrong_language", page.start(1), "it is HTML or XML") if page else None


def other_language(parsed: Parse) -> Fault | None:
    """A typical line names the suspect, and a far cleaner parse convicts it."""
    if not parsed.errors:
        return None
    head = b"\n" + parsed.source[:_HEAD]
    if _signature(parsed.language).search(head):
        return None
    for language in GRAMMARS:
        suspect = language not in parsed.grammar.rivals and _signature(language).search(head)
        if suspect and (other := better_parse(parsed.source, language, parsed.strays / 4)):
            what = f"{parsed.strays} nodes are out of place, but {other.strays} as {language}"
            return Fault("wrong_language", parsed.errors[0][0], what)
    return None


@cache
def _signature(language: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n(?:%s)" % GRAMMARS[language].signature, re.MULTILINE)


def placeholder(parsed: Parse) -> Fault | None:
    """A template's placeholder in code, where the parser stumbled."""
    if not (parsed.errors or parsed.grammar.lenient):
        return None
    for pattern in _PLACEHOLDERS:
        for _, match in zip(range(_MAX_PLACEHOLDERS), pattern.finditer(parsed.source), strict=False):
            start, end = match.span()
            stumbled = parsed.grammar.lenient or not parsed.is_sound((start - _NEAR, end + _NEAR))
            if stumbled and parsed.is_code(start, start + 1) and parsed.is_code(start, end):
                return Fault("unfilled_template", start, "a placeholder stands in the code")
    return None


def too_broken(parsed: Parse, tolerance: float) -> Fault | None:
    if parsed.share > tolerance:
        what = f"{parsed.share:.2%} of the nodes are out of place, over {tolerance:.2%}"
        return Fault("syntax", parsed.errors[0][0], what)
    return None
