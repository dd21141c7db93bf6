"""The recipe's pack section."""

from dataclasses import dataclass
from typing import Literal

from fimbeam.transforms.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class PackSettings:
    """How examples share rows."""

    mode: Literal["auto", "best_fit", "concatenate", "single"] = setting(
        "auto",
        "best_fit keeps examples whole, concatenate cuts them at the row's end, and single gives each its own row. "
        "auto is best_fit, or single for an objective that is not read left to right.",
    )
    pad: bool = setting(False, "Pad every row to the sequence length. seq_lengths never counts the padding.")
