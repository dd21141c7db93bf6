"""The recipe's output section."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.settings import KIB, MIB, setting


@dataclass(frozen=True, kw_only=True)
class OutputSettings:
    """What is written."""

    formats: Annotated[tuple[Literal["parquet", "tfrecord", "megatron", "documents"], ...], Meta(min_length=1)] = (
        setting(("parquet",), "Any of parquet, tfrecord, megatron and documents (the curated text).")
    )
    shard_bytes: Annotated[int, Meta(ge=KIB, le=512 * MIB)] = setting(
        24 * MIB, "The text behind one shard: from this much to twice as much. A worker holds one shard in memory."
    )

    @property
    def row_formats(self) -> list[str]:
        return sorted(set(self.formats) - {"documents"})
