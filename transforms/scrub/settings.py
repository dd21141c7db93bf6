"""The recipe's scrub section."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ScrubSettings:
    """Secrets and personal data are replaced."""
