"""All that deduplication needs to know about a document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import xxhash

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.dataset.records import FINGERPRINTS
from fimbeam.transforms.dedup.minhash import MIN_BINS, sketch
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.license import license_header_end

SCHEMA = FINGERPRINTS.append(pa.field("variant", pa.uint64()))
"""`variant` chooses between records of one file that differ only in their other fields."""

_BLOCK_BYTES = 128 * KIB
"""Small enough for a block's arrays to stay in the processor's cache."""


def fingerprint_batch(batch: Batch, near: bool) -> Batch:
    documents = batch.documents
    hashes = [xxhash.xxh3_128_digest(document.text.encode()) for document in documents]

    def sketched(rows: list[int]) -> list[bytes | None]:
        return _sketches([documents[row] for row in rows])

    sketches = batch.memo.answers("sketch", hashes if near else (), sketched, bytes | None, batch.tally)
    columns = {
        "text_hash": hashes,
        "minhash": sketches if near else [None] * len(hashes),
        "variant": list(map(_variant, documents)),
    }
    table = pa.table(columns, SCHEMA)
    batch.tally.count("staged", "sketches", amount=len(table) - table["minhash"].null_count)
    return replace(batch, fingerprints=table)


def _variant(it: Document) -> int:
    columns = map(repr, sorted(it.columns.items()))
    return hash64(it.language, it.license, it.description, it.fragment, it.split, *columns)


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
