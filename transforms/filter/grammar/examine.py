"""What the parsing child does with one file: choose its grammar, apply the rules, outline it."""

import re
from collections.abc import Iterable, Iterator

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.grammar import damage
from fimbeam.transforms.filter.grammar.endings import cut_off, is_closed
from fimbeam.transforms.filter.grammar.indentation import misindented
from fimbeam.transforms.filter.grammar.limits import too_deep
from fimbeam.transforms.filter.grammar.pieces import parses_in_pieces
from fimbeam.transforms.filter.grammar.placeholders import placeholder
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.outline import NO_ROWS
from fimbeam.transforms.syntax.outliner import outline_of
from fimbeam.transforms.syntax.parse import Fault, Parse, better_parse, parse

_DIALECT = re.compile(
    rb"\n[ \t]*+(?:(?P<objective_c>@interface |@protocol |#import <)"
    rb"|namespace\b[\w: ()]*+\s*+\{|template ?<|class \w+\s*+[:{;]|public:|using [\w :]++[=;])"
)
_HEAD = 8192
_NEGLIGIBLE = 0.005


def telling_ending(path: str) -> str:
    """All that `examine` reads of a path. Copies of a text with the same one are examined once."""
    return ".c" if path.endswith(".c") else damage.BLADE if path.lower().endswith(damage.BLADE) else ""


def examine(source: bytes, language: str, path: str, settings: GrammarSettings, outline: bool) -> tuple[str, bytes]:
    """The file's language and its packed outline, which has no rows unless it is asked for. Raises `Rejection`."""
    if fault := _first(_faults_of_text(source, language, path), settings):
        raise fault.rejection(source)
    if language == "c" and not path.endswith(".c"):
        language = _header_language(source)
    try:
        parsed = parse(source, language)
    except Rejection:
        if language not in settings.tolerance and parses_in_pieces(source, language) and is_closed(source, language):
            return language, NO_ROWS
        raise
    fault = _first(_faults(parsed, settings), settings)
    for rival in parsed.grammar.rivals:
        # Half of all valid C has errors, and parsing is most of a run's time.
        worthwhile = fault or parsed.share > (parsed.grammar.tolerance if parsed.grammar.preprocessed else _NEGLIGIBLE)
        other = better_parse(source, rival, parsed.strays) if worthwhile else None
        if other and not _first(_faults(other, settings), settings):
            parsed, fault = other, None
    if fault:
        raise fault.rejection(source)
    return parsed.language, outline_of(parsed) if outline else NO_ROWS


def _header_language(source: bytes) -> str:
    """C's grammar takes a namespace or a class for a function without complaint, so errors cannot decide."""
    match = _DIALECT.search(b"\n" + source[:_HEAD])
    return "c" if not match else "objective-c" if match["objective_c"] else "c++"


def _faults_of_text(source: bytes, language: str, path: str) -> Iterator[Fault | None]:
    yield damage.conflict(source)
    yield damage.web_page(source, language, path)
    yield too_deep(source, GRAMMARS[language].indented)


def _faults(parsed: Parse, settings: GrammarSettings) -> Iterator[Fault | None]:
    yield damage.other_language(parsed)
    yield placeholder(parsed)
    yield cut_off(parsed)
    yield misindented(parsed)
    yield damage.too_broken(parsed, settings.tolerance.get(parsed.language))


def _first(faults: Iterable[Fault | None], settings: GrammarSettings) -> Fault | None:
    return next((fault for fault in faults if fault and fault.reason not in settings.allow), None)
