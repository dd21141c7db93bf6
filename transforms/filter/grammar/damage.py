"""Signs of the damage that crawls do. An error alone is none: grammars lag their languages and expand no macros."""

import re

from fimbeam.transforms.filter.grammar.pieces import parses_in_pieces
from fimbeam.transforms.syntax.grammars import GRAMMARS, has_typical_line
from fimbeam.transforms.syntax.parse import Fault, Parse, better_parse

BLADE = ".blade.php"
_PAGE = re.compile(rb"(?is)\s*+(?:<!--.{0,1000}?-->\s{0,100})?(<(?:!doctype|\?xml|html|head|body|title|h1)\b)")
_PHP = re.compile(rb"<\?(?!xml)")
_MARKUP = re.compile(rb"\s*+(?:<[A-Za-z/!]|@[a-z]\w*+ ?\(|\{[{%#*!$]|\Z)")
# What Blade, Twig, Smarty and their like put into a page.
_DIRECTIVE = re.compile(
    rb"\{\{ ?(?:\$\w|__\(|--)|\{!!|\{%-? ?end|\{/(?:if|foreach|block)\}|<x-\w"
    rb"|@(?:end(?:if|foreach|section|php)\b|(?:extends|include|yield|section|vite) ?\()"
)
_FIELD = re.compile(rb"\{\{ ?\w|\{\$\w")


def conflict(source: bytes) -> Fault | None:
    end = source.find(b"\n>>>>>>> ")
    if end < 0:
        return None
    start = (b"\n" + source).find(b"\n<<<<<<< ")
    if start >= 0 and source.find(b"\n=======\n", start, source.rfind(b"\n>>>>>>> ") + 1) >= 0:
        return Fault("merge_conflict", start, "a merge left its markers")
    return None


def web_page(source: bytes, language: str, path: str) -> Fault | None:
    """No parser objects: a page is JSX to JavaScript, and any text is output to PHP."""
    if language == "php":
        is_php = _PHP.search(source) or path.lower().endswith(BLADE) or _is_view(source)
        return None if is_php else Fault("wrong_language", 0, "no PHP opening tag")
    page = _PAGE.match(source)
    return Fault("wrong_language", page.start(1), "it is HTML or XML") if page else None


def _is_view(source: bytes) -> bool:
    """A template, or a part of a page. A whole page with nothing to fill in may be a server's error."""
    return bool(_DIRECTIVE.search(source) or (_FIELD.search(source) if _PAGE.match(source) else _MARKUP.match(source)))


def other_language(parsed: Parse) -> Fault | None:
    """A typical line names the suspect, and a far cleaner parse convicts it."""
    source, grammar = parsed.source, parsed.grammar
    if not parsed.errors or has_typical_line(source, parsed.language):
        return None
    for language in GRAMMARS:
        suspect = language not in grammar.rivals and has_typical_line(source, language)
        if suspect and (other := better_parse(source, language, parsed.strays / 4)):
            what = f"{parsed.strays} nodes are out of place, but {other.strays} as {language}"
            return Fault("wrong_language", parsed.errors[0][0], what)
    return None


def too_broken(parsed: Parse, given: float | None) -> Fault | None:
    """A tolerance that the user has given is applied as it stands."""
    tolerance = parsed.grammar.tolerance if given is None else given
    if parsed.share <= tolerance or (given is None and parses_in_pieces(parsed.source, parsed.language)):
        return None
    what = f"{parsed.share:.2%} of the nodes are out of place, over {tolerance:.2%}"
    return Fault("syntax", parsed.errors[0][0], what)
