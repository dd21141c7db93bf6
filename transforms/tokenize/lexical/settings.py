"""The tokenizer keys of the lexical family."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LexicalSettings:
    """Lexing."""
