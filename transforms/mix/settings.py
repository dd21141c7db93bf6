"""The recipe's mix section."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Count, Share, Weight, setting
from fimbeam.transforms.syntax.languages import normal_language

_AMOUNT = re.compile(r"(\d{1,18}(?:\.\d+)?) ?([kmbgt]?)", re.ASCII | re.IGNORECASE)
_POWERS = {"": 0, "k": 3, "m": 6, "b": 9, "g": 9, "t": 12}


@dataclass(frozen=True, kw_only=True)
class MixSettings:
    """Which split a kept file joins, and how often it is written. Validation files are written once."""

    validation: Annotated[float, Meta(ge=0, lt=1)] = setting(
        0.0, "The share held out: of the repos, or of the files where that would be under five repos."
    )
    epochs: Annotated[int, Meta(ge=1, le=1000)] = setting(
        1, "Write the training files this often, with new cuts. Under a budget or shares, at most this often."
    )
    language_weights: dict[str, Weight] = setting({}, "Copies of a file by language: { python = 2, html = 0.25 }.")
    input_weights: dict[str, Weight] = setting({}, "The same by input, named as on the command line or by base name.")
    tokens: Count | float | str = setting(0, 'A budget of training tokens, such as 50000000, "50M" or "2B". 0 is none.')
    shares: dict[str, Share] = setting(
        {}, "Shares of the training tokens by language: { python = 0.4, markdown = 0.1 }. The others get the rest."
    )
    input_shares: dict[str, Share] = setting({}, "The same by input, named as for the weights.")

    def __post_init__(self) -> None:
        # One spelling, so that the recipe is the same however the number was written.
        object.__setattr__(self, "tokens", _number_of_tokens(self.tokens))
        for key, shares in ("shares", self.shares), ("input_shares", self.input_shares):
            if (total := sum(shares.values())) > 1 + 1e-6:
                raise RequestError(f"mix.{key} add up to {total:g}. They are parts of 1, so lower them.")
        if len(self.language_shares) < len(self.shares):
            raise RequestError(f"mix.shares names a language twice, among {', '.join(self.shares)}. Take one out.")

    @property
    def budget_keys(self) -> list[str]:
        """Those that are set, of the keys that count tokens."""
        return [f"mix.{key}" for key in ("tokens", "shares", "input_shares") if getattr(self, key)]

    @property
    def language_shares(self) -> dict[str, float]:
        return {normal_language(name): share for name, share in self.shares.items()}

    @property
    def by_language(self) -> dict[str, float]:
        return {normal_language(name): weight for name, weight in self.language_weights.items()}


def _number_of_tokens(stated: float | str) -> int:
    text = f"{stated:f}" if isinstance(stated, float) else re.sub(r"(?<=\d)[,_](?=\d{3})", "", str(stated).strip())
    match = _AMOUNT.fullmatch(text)
    number = match and Decimal(match[1]).scaleb(_POWERS[match[2].lower()])
    if number is None or number >= 2**62 or number % 1:
        raise RequestError(f"The budget of tokens is {stated!r}. Write a whole number, or one such as 50M or 2.5B.")
    return int(number)
