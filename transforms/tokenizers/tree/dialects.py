"""What a language's grammar.json does not say. A language whose lexer is all in its grammar needs no entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    scanner_tokens: Mapping[str, str] = field(default_factory=dict)
    """A pattern for each token that the grammar leaves to a scanner written in C."""
    pairs: Mapping[str, tuple[Mapping[str, str], ...]] = field(default_factory=dict)
    """By rule, the patterns of scanner tokens that must agree with each other."""
    whitespace: frozenset[str] = frozenset()
    """Nodes that are mere layout."""
    indented: frozenset[str] = frozenset()
    """Nodes printed on lines of their own, one level deeper."""
    tight: frozenset[str] = frozenset()
    """Nodes whose punctuation is printed without spaces."""


# Where a string ends in escapes that mean nothing in it, the scanner may count them as part of its end.
_IDLE_ESCAPES = r"""(\\(\r?\n|[\\"'`NuU])?)*"""
_PYTHON_QUOTES = tuple(
    {"string_start": f"[bfrtuBFRTU]*{quote}", "string_end": _IDLE_ESCAPES + quote}
    for quote in ('"', "'", "`", '"' * 3, "'" * 3)
)

DIALECTS = {
    "python": Dialect(
        scanner_tokens={
            "_newline": r"\n",
            "_indent": "",
            "_dedent": "",
            "_string_content": r"(.|\n)+",
            "escape_interpolation": r"\{\{|\}\}",
        },
        pairs={"string": _PYTHON_QUOTES},
        whitespace=frozenset({"line_continuation"}),
        indented=frozenset({"block"}),
        tight=frozenset({"keyword_argument", "default_parameter", "slice"}),
    )
}
