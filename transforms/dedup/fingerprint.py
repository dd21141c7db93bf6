"""All that deduplication needs to know about a document."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import xxhash

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.dedup.minhash import MIN_BINS, sketch
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.syntax.license import license_header_end

SCHEMA = pa.schema(
    {
        "text_hash": pa.binary(16),
        "minhash": pa.binary(),
        "repo": pa.string(),
        "path": pa.string(),
        "stars": pa.int64(),
        # These two choose between records of one file that differ only in their other fields.
        "variant": pa.uint64(),
        "input": pa.int32(),
        "part": pa.string(),
        "row": pa.int32(),
    }
)
INDEX_COLUMNS = ("text_hash", "minhash")
"""What a data set's index keeps for later runs. `minhash` is null for short files, and where `near` was off."""

_BLOCK_BYTES = 128 * KIB
"""Small enough for a block's arrays to stay in the processor's cache."""


def fingerprints(documents: Sequence[Document], part: str, settings: DedupSettings) -> pa.Table:
    """One row for each document, in order."""
    columns = {
        "text_hash": [xxhash.xxh3_128_digest(document.text.encode()) for document in documents],
        "minhash": _sketches(documents) if settings.near else [None] * len(documents),
        "repo": [document.repo for document in documents],
        "path": [document.path for document in documents],
        "stars": [document.stars for document in documents],
        "variant": [hash64(d.language, d.license, d.description, d.fragment, d.split) for d in documents],
        "input": [document.input for document in documents],
        "part": pa.repeat(part, len(documents)),
        "row": np.arange(len(documents), dtype=np.int32),
    }
    return pa.table(columns, SCHEMA)


def _sketches(documents: Sequence[Document]) -> list[bytes | None]:
    found: dict[int, bytes | None] = {}
    for block in _blocks(documents):
        found.update(zip(block, sketch(list(block.values())), strict=True))
    return list(map(found.get, range(len(documents))))


def _blocks(documents: Sequence[Document]) -> Iterator[dict[int, bytes]]:
    """The texts that may be long enough for a sketch, without their licences, by row."""
    block: dict[int, bytes] = {}
    size = 0
    for row, document in enumerate(documents):
        if len(document.text) >= MIN_BINS:
            block[row] = document.text[license_header_end(document.text) :].encode()
            size += len(document.text)
            if size >= _BLOCK_BYTES:
                yield block
                block, size = {}, 0
    if block:
        yield block
