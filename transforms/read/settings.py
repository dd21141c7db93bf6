"""The recipe's read section."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    """How inputs are read."""
