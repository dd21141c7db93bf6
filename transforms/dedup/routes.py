"""The channels of deduplication, and their route, which is sized so that a bucket holds a bounded number of bytes."""

import numpy as np
import pyarrow as pa

from fimbeam.transforms.engine import HASH, Channel, Slice

COPIES = Channel("copies", Slice)
"""The best copy of each text in a part."""
CLAIMS = Channel("claims", Slice)
"""For each of those, the best copy of all."""
BAND_ROWS = Channel("bands", Slice)
GONE = Channel("gone", Slice)
WAITING = Channel("waiting", Slice)
MATCHES = Channel("matches", Slice)
VERDICTS = Channel("verdicts", Slice)

BUCKET_DOCUMENTS = 5000
"""A document becomes 16 band rows of about 370 bytes, so this is about 30 MB."""


def by_text(table: pa.Table) -> pa.Table:
    """The table with a hash column that routes each row by its text."""
    digests = b"".join(table["text_hash"].to_pylist())
    return table.append_column(HASH, pa.array(np.frombuffer(digests, "<u8")[::2]))
