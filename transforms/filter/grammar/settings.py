"""The recipe's grammar section."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class GrammarSettings:
    """Files that are too broken are rejected."""
