"""The recipe's output section."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.settings import KIB, MIB, setting
from fimbeam.transforms.dataset.formats import FORMATS, JSONL

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*FORMATS, JSONL, "documents"]


@dataclass(frozen=True, kw_only=True)
class OutputSettings:
    """What is written."""

    formats: Annotated[tuple[Format, ...], Meta(min_length=1)] = setting(
        ("parquet",), f"Any of {', '.join(FORMATS)}, jsonl (the examples as text) and documents (the curated text)."
    )
    shard_bytes: Annotated[int, Meta(ge=KIB, le=512 * MIB)] = setting(
        24 * MIB,
        "The text behind one shard: from this much to twice as much. Rows that are far larger than their text count "
        "by their own bytes. A worker holds one shard in memory.",
    )
    separate_provenance: bool = setting(
        False, "For completion: rows keep only input_ids, attention_mask and labels, and provenance/ has the rest."
    )

    @property
    def writes_text(self) -> bool:
        return JSONL in self.formats

    @property
    def row_formats(self) -> list[str]:
        return sorted(set(self.formats) - {"documents"})
