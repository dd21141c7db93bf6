"""Tells a parser that lost its way at one piece of new syntax from text that is not in the language at all."""

import re
from itertools import pairwise
from typing import NamedTuple

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.grammar.lexing import lex
from fimbeam.transforms.syntax.grammars import GRAMMARS, has_typical_line
from fimbeam.transforms.syntax.parse import SMALL_FILE, parse

_PARAGRAPH_END = re.compile(rb"\n[ \t]*+\n++")
_LINE_END = re.compile(rb"\n++")
_SOUND = 0.5
_LEEWAY = 3
"""A piece lacks its context, so more of its nodes are out of place than in a whole file."""


class _Shares(NamedTuple):
    sound: float
    """Of the nodes, those in pieces that have no error."""
    stray: float


def parses_in_pieces(source: bytes, language: str) -> bool:
    """The parser starts afresh at each paragraph, or each line, so a gap in its grammar costs that and no more."""
    paragraphs = _shares(source, language, _PARAGRAPH_END)
    if paragraphs.sound >= _SOUND:
        return True
    if not has_typical_line(source, language):
        return False
    limit = _LEEWAY * GRAMMARS[language].tolerance
    return paragraphs.stray <= limit or _shares(source, language, _LINE_END).stray <= limit


def _shares(source: bytes, language: str, ending: re.Pattern[bytes]) -> _Shares:
    lexed = lex(source, language)
    cuts = [match.end() for match in ending.finditer(source) if not lexed.is_text(match.start(), match.start() + 2)]
    nodes = sound = strays = 0
    for start, end in pairwise([0, *cuts, len(source)]):
        try:
            parsed = parse(source[start:end], language)
        except Rejection:
            return _Shares(sound=0, stray=1)
        nodes += parsed.root.descendant_count
        sound += 0 if parsed.errors else parsed.root.descendant_count
        strays += parsed.strays
    return _Shares(sound / nodes, strays / (nodes + SMALL_FILE))
