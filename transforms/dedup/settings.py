"""The recipe's dedup section."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from fimbeam.transforms.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class DedupSettings:
    """Duplicates are removed."""

    near: bool = setting(True, "Remove near-duplicates as well as exact copies.")
    threshold: Annotated[float, Meta(ge=0.6, le=1)] = setting(
        0.75, "Files are near-duplicates from this Jaccard similarity of their 5-token shingles. From 0.6 to 1."
    )
    against: tuple[str, ...] = setting((), "Folders of earlier fimbeam data sets. What they hold is removed too.")
