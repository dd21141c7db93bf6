"""The shuffles of deduplication, sized so that a bucket holds a bounded number of bytes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from fimbeam.transforms.engine.route import HASH, Route

BUCKET_DOCUMENTS = 5000
"""A document becomes 16 band rows of about 370 bytes, so this is about 30 MB."""


@dataclass(frozen=True)
class Routes:
    texts: Route
    """By text, which brings exact copies together."""
    bands: Route
    """By band, which brings similar texts together."""
    verdicts: Route
    """By text again, where the matches wait for the last round to end."""
    origins: Route
    """By staged part."""

    @classmethod
    def sized(cls, documents: int, fan_out: int) -> Self:
        buckets = documents // BUCKET_DOCUMENTS + 1
        return cls(*(Route(f"dedup-{name}", buckets, fan_out) for name in ("texts", "bands", "verdicts", "origins")))


def by_text(table: pa.Table) -> pa.Table:
    """The table with a hash column that routes each row by its text."""
    digests = b"".join(table["text_hash"].to_pylist())
    return table.append_column(HASH, pa.array(np.frombuffer(digests, "<u8")[::2]))
