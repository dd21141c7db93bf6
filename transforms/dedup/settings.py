"""The recipe's dedup section."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class DedupSettings:
    """Duplicates are removed."""
