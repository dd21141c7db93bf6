"""The tokenizer keys of the wordpiece and glm families."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CommandSettings:
    """Command tokens."""
