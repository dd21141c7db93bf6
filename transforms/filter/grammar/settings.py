"""The recipe's grammar section."""

from dataclasses import dataclass

from fimbeam.transforms.core.settings import Positive, setting


@dataclass(frozen=True, kw_only=True)
class GrammarSettings:
    """Files that are too broken are rejected."""

    timeout_seconds: Positive = setting(
        60, "A backstop for a parse that never returns. The manifest lists the files that hit it."
    )
