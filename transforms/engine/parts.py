"""A staged part: one batch of curated documents, as tables under one key.

Text lies apart from the rest, so that steps that only decide about documents never read it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields

import pyarrow as pa

from fimbeam.transforms.core.document import Document, Reject, document_id
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.tally import Tally

KEYS = pa.schema(
    {
        "id": pa.string(),
        "size": pa.int64(),
        "repo": pa.string(),
        "path": pa.string(),
        "language": pa.string(),
        "license": pa.string(),
        "stars": pa.int64(),
        "input": pa.int32(),
        "fragment": pa.bool_(),
        "split": pa.string(),
    }
)
TEXTS = pa.schema({"text": pa.string(), "description": pa.string(), "outline": pa.binary()})
REJECTS = pa.schema({field.name: pa.string() for field in fields(Reject)})
LISTED_REASONS = ("parser_timeout", "damaged_container")
"""The manifest names these files: a time-out may not repeat, and a damaged container hides how much was lost."""


def document_tables(documents: Sequence[Document]) -> tuple[pa.Table, pa.Table]:
    """The keys and the texts."""
    encoded = [document.text.encode() for document in documents]
    derived = {
        "id": [
            document_id(document.repo, document.path, data) for document, data in zip(documents, encoded, strict=True)
        ],
        "size": list(map(len, encoded)),
        "text": pa.array(encoded, pa.binary()).view(pa.string()),
    }
    return _table(documents, KEYS, derived), _table(documents, TEXTS, derived)


def reject_table(rejects: Sequence[Reject]) -> pa.Table:
    return _table(rejects, REJECTS, {})


def documents_of(keys: pa.Table, texts: pa.Table) -> list[Document]:
    columns = [(texts if field.name in TEXTS.names else keys)[field.name].to_pylist() for field in fields(Document)]
    return [Document(*values) for values in zip(*columns, strict=True)]


def count_rejects(rejects: Iterable[Reject], tally: Tally) -> None:
    for reject in rejects:
        tally.count(f"rejected/{reject.reason}/{reject.language}")
        file = "/".join(filter(None, [reject.repo, reject.path]))
        tally.sample(f"first/{reject.reason}", [": ".join(filter(None, [file, reject.reason, reject.detail]))])
        if reject.reason in LISTED_REASONS:
            tally.sample(reject.reason, [file])


def by_part(slices: Iterable[Slice]) -> dict[str, dict[str, Slice]]:
    """Each part's slices, by stream."""
    parts: dict[str, dict[str, Slice]] = defaultdict(dict)
    for piece in slices:
        if piece.part:
            parts[piece.part][piece.stream] = piece
    return parts


def _table(records: Sequence[object], schema: pa.Schema, derived: dict[str, object]) -> pa.Table:
    columns = {
        name: derived[name] if name in derived else [getattr(record, name) for record in records]
        for name in schema.names
    }
    return pa.table(columns, schema)
