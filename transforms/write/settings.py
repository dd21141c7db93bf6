"""The recipe's output section."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.settings import KIB, MIB, setting
from fimbeam.transforms.dataset.formats import FORMATS

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*FORMATS, "documents"]


@dataclass(frozen=True, kw_only=True)
class OutputSettings:
    """What is written."""

    formats: Annotated[tuple[Format, ...], Meta(min_length=1)] = setting(
        ("parquet",), f"Any of {', '.join(FORMATS)} and documents (the curated text)."
    )
    shard_bytes: Annotated[int, Meta(ge=KIB, le=512 * MIB)] = setting(
        24 * MIB,
        "The text behind one shard: from this much to twice as much. Rows that are far larger than their text count "
        "by their own bytes. A worker holds one shard in memory.",
    )

    @property
    def row_formats(self) -> list[str]:
        return sorted(set(self.formats) - {"documents"})
