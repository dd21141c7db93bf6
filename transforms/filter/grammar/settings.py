"""The recipe's grammar section."""

from dataclasses import dataclass

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Positive, Share, setting

RULES = ("merge_conflict", "wrong_language", "unfilled_template", "cut_off", "syntax", "indentation")


@dataclass(frozen=True, kw_only=True)
class GrammarSettings:
    """Files that are too broken are rejected."""

    allow: tuple[str, ...] = setting((), f"The rules to switch off, among {', '.join(RULES)}.")
    tolerance: dict[str, Share] = setting(
        {},
        "The share of a file's syntax nodes that may be out of place, by language, in place of the calibrated "
        "one. { go = 0 } rejects every Go file that has a parse error.",
    )
    timeout_seconds: Positive = setting(
        60, "A backstop for a parse that never returns. The manifest lists the files that hit it."
    )

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.allow) - set(RULES)):
            raise RequestError(f"grammar.allow names {unknown[0]!r}. Choose among {', '.join(RULES)}.")
        if self.tolerance:
            from fimbeam.transforms.syntax.grammars import GRAMMARS

            if unknown := sorted(self.tolerance.keys() - GRAMMARS.keys()):
                raise RequestError(f"grammar.tolerance names {unknown[0]!r}. Choose among {', '.join(GRAMMARS)}.")
