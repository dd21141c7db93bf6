"""The recipe's grammar section."""

from dataclasses import dataclass

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Positive, Share, setting


@dataclass(frozen=True, kw_only=True)
class GrammarSettings:
    """Files that are too broken are rejected."""

    tolerance: dict[str, Share] = setting(
        {},
        "The share of a file's syntax nodes that may be out of place, by language, in place of the calibrated "
        "one: { rust = 0.1 }. 0 rejects every parse error, and 1 keeps whatever can be parsed at all.",
    )
    timeout_seconds: Positive = setting(
        60, "A backstop for a parse that never returns. The manifest lists the files that hit it."
    )

    def __post_init__(self) -> None:
        if self.tolerance:
            from fimbeam.transforms.filter.grammar.languages import GRAMMARS

            if unknown := sorted(self.tolerance.keys() - GRAMMARS.keys()):
                raise RequestError(f"grammar.tolerance names {unknown[0]!r}. Use one of: {', '.join(GRAMMARS)}.")
