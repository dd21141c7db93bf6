"""The tokenizer keys of the tree family."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    """Grammars."""
