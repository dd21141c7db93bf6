"""The recipe's mix section."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from fimbeam.transforms.core.settings import Weight, setting
from fimbeam.transforms.syntax.languages import normal_language


@dataclass(frozen=True, kw_only=True)
class MixSettings:
    """Which split a kept file joins, and how often it is written. Validation files are written once."""

    validation: Annotated[float, Meta(ge=0, lt=1)] = setting(
        0.0, "The share held out: of the repos, or of the files where that would be under five repos."
    )
    epochs: Annotated[int, Meta(ge=1, le=1000)] = setting(1, "Write the training files this often, with new cuts.")
    language_weights: dict[str, Weight] = setting({}, "Copies of a file by language: { python = 2, html = 0.25 }.")
    input_weights: dict[str, Weight] = setting({}, "The same by input, named as on the command line or by base name.")

    @property
    def by_language(self) -> dict[str, float]:
        return {normal_language(name): weight for name, weight in self.language_weights.items()}
