"""What a language's grammar.json does not say. A language whose lexer is all in its grammar needs no entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    scanner_tokens: Mapping[str, str] = field(default_factory=dict)
    """A pattern for each token that the grammar leaves to a scanner written in C."""
    whitespace: frozenset[str] = frozenset()
    """Nodes that are mere layout."""
    indented: frozenset[str] = frozenset()
    """Nodes printed on lines of their own, one level deeper."""
    tight: frozenset[str] = frozenset()
    """Nodes whose punctuation is printed without spaces."""


_QUOTE = "(\"\"\"|'''|[\"'`])"

DIALECTS = {
    "python": Dialect(
        scanner_tokens={
            "_newline": r"\n",
            "_indent": "",
            "_dedent": "",
            "string_start": f"[bfrtuBFRTU]*{_QUOTE}",
            "_string_content": r"(.|\n)+",
            "escape_interpolation": r"\{\{|\}\}",
            # Where a string holds only escapes that mean nothing in it, the scanner counts them as part of its end.
            "string_end": rf"(\\[\\\"'`\nNuU]?|\\\r\n)*{_QUOTE}",
        },
        whitespace=frozenset({"line_continuation"}),
        indented=frozenset({"block"}),
        tight=frozenset({"keyword_argument", "default_parameter", "slice"}),
    )
}
