"""The format's own words, such as NEW_LINE, kept apart from source text that spells them.

Between the lexer and BPE a marker is one lone surrogate, which no document holds. In ids, a marker is its name, and
text that spells the name is given one piece for each letter.
"""

import re
from collections.abc import Iterable

NEW_LINE, INDENT, DEDENT, ENDCOM, STRNEWLINE, TABSYMBOL, SPACE = map(chr, range(0xD800, 0xD807))
NAMES = {
    NEW_LINE: "NEW_LINE",
    INDENT: "INDENT",
    DEDENT: "DEDENT",
    ENDCOM: "ENDCOM",
    STRNEWLINE: "STRNEWLINE",
    TABSYMBOL: "TABSYMBOL",
    SPACE: "▁",
}
# INDENT and DEDENT are never joined to another word, so INDENTATION cannot be taken for one.
NAME = re.compile("(NEW_LINE|ENDCOM|STRNEWLINE|TABSYMBOL|(?:IN|DE)DENT(?![^ \t]))")

_MARKERS = {name: marker for marker, name in NAMES.items()}
_BETWEEN = "\udbff"
_LETTER_BY_LETTER = re.compile(
    "|".join(f"(?<={name[0]}){_BETWEEN}(?={_BETWEEN.join(name[1:])})" for name in _MARKERS if len(name) > 1)
)


def spell(text: str) -> str:
    """The text with each marker's name in its place, as CodeGen writes it."""
    for marker, name in NAMES.items():
        text = text.replace(marker, name)
    return text


def mark(text: str) -> str:
    """The inverse of `spell`, but for `SPACE`, which not every mode has."""
    return NAME.sub(lambda match: _MARKERS[match[0]], text)


def join_apart(pieces: Iterable[str]) -> list[str]:
    """The pieces joined, and cut inside each name that they spell letter by letter, where `mark` must not see it."""
    return [run.replace(_BETWEEN, "") for run in _LETTER_BY_LETTER.split(_BETWEEN.join(pieces))]
