"""The tokenizer keys of the bpe family."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BpeSettings:
    """Engines and training."""
