"""A part: one batch of curated documents in work files, with what the stages have decided about each.

Text lies apart from the rest, so that stages that only decide about documents never read it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, Self

import msgspec
import pyarrow as pa

from fimbeam.transforms.core.change import in_commit
from fimbeam.transforms.core.document import Document, Reject, Replacement, Value, document_id, joined_name
from fimbeam.transforms.dataset.manifest import QUARANTINED
from fimbeam.transforms.dataset.records import FIELDS, REJECTS, REPLACEMENTS
from fimbeam.transforms.engine import Channel, Key, Output, Slice, Tally
from fimbeam.transforms.staging.batch import Batch

_TEXTS = ("text", "description", "outline")
_LISTED_REASONS = ("parser_timeout", *QUARANTINED)
"""The manifest names these files: a time-out may not repeat, and the others hide how much was lost."""


class Drop(NamedTuple):
    step: str
    reason: str
    detail: str


class Sampled(NamedTuple):
    """How much of a document an objective that samples has used."""

    examples: int = 0
    middle_bytes: int = 0


@dataclass
class Decisions:
    """By a document's row in its part."""

    drops: dict[int, Drop] = field(default_factory=dict)
    splits: list[str] = field(default_factory=list)
    copies: list[int] = field(default_factory=list)
    tokens: dict[int, int] = field(default_factory=dict)
    skipped: list[Reject] = field(default_factory=list)
    """Pieces of kept documents that are in no example."""
    sampled: dict[int, Sampled] = field(default_factory=dict)

    @property
    def kept(self) -> list[int]:
        return [row for row in range(len(self.splits)) if row not in self.drops]


@dataclass(frozen=True)
class Part:
    name: str
    keys: Slice
    """All but the texts, with each document's `id` and `size`, whether it was `parsed`, and its `columns` as JSON."""
    texts: Slice
    rejects: Slice
    replacements: Slice
    fingerprints: Slice | None
    decided: Slice | None = None
    drafts: Slice | None = None

    @classmethod
    def store(cls, batch: Batch, name: str, output: Output) -> Self:
        keys, texts = _tables(batch.documents)
        fingerprints, drafts = (None if it is None else output.store(it) for it in (batch.fingerprints, batch.drafts))
        rejects = output.store(reject_table(batch.rejects))
        replacements = output.store(_table_of(batch.replacements, REPLACEMENTS))
        return cls(name, output.store(keys), output.store(texts), rejects, replacements, fingerprints, None, drafts)

    @property
    def key(self) -> Key:
        return Key(self.name)

    @property
    def size(self) -> int:
        return self.keys.size + self.texts.size + self.rejects.size + (self.drafts.size if self.drafts else 0)

    def table(self) -> pa.Table:
        keys, texts = self.keys.table(), self.texts.table()
        return pa.table(keys.columns + texts.columns, keys.column_names + texts.column_names)

    def batch(self, tally: Tally) -> Batch:
        replacements = [Replacement(**row) for row in self.replacements.table().to_pylist()]
        drafts = self.drafts.table() if self.drafts else None
        return Batch(documents_of(self.table()), self.earlier_rejects(), tally, None, replacements, drafts)

    def earlier_rejects(self) -> list[Reject]:
        """Those from before it was staged."""
        return [Reject(**row) for row in self.rejects.table().to_pylist()]

    def dropped(self, decisions: Decisions) -> list[Reject]:
        rows = pa.array(decisions.drops, pa.int64())
        names = self.keys.table().select(["repo", "path", "language"]).take(rows).to_pylist()
        commits = self.drafts.table()["commit"].take(rows).to_pylist() if self.drafts else [""] * len(rows)
        drops = zip(names, commits, decisions.drops.values(), strict=True)
        return [Reject(**name, reason=it.reason, detail=in_commit(commit, it.detail)) for name, commit, it in drops]

    def decisions(self) -> Decisions:
        return msgspec.msgpack.decode(self.decided.read(), type=Decisions) if self.decided else Decisions()

    def with_decisions(self, decisions: Decisions, output: Output) -> Self:
        return replace(self, decided=output.store_bytes(msgspec.msgpack.encode(decisions)))


PARTS = Channel("parts", Part)
SAMPLE = Channel("sample", Slice)
"""The texts that a tokenizer is trained on, each with its `draw`."""
EXAMPLES, TEST_EXAMPLES = Channel("examples", Slice), Channel("test examples", Slice)


def documents_of(table: pa.Table) -> list[Document]:
    columns = {name: table[name].to_pylist() for name in FIELDS}
    columns["columns"] = user_columns(table)
    return list(map(Document, *(columns[field.name] for field in fields(Document))))


def user_columns(table: pa.Table) -> list[Mapping[str, Value]]:
    return [msgspec.json.decode(text) if text else {} for text in table["columns"].to_pylist()]


def reject_table(rejects: Sequence[Reject]) -> pa.Table:
    return _table_of(rejects, REJECTS)


def _table_of(records: Sequence[object], schema: pa.Schema) -> pa.Table:
    return pa.table({name: [getattr(record, name) for record in records] for name in schema.names}, schema)


def count_rejects(rejects: Iterable[Reject], tally: Tally) -> None:
    for reject in rejects:
        tally.count("rejected", reject.reason, reject.language)
        file = joined_name(reject.repo, reject.path)
        tally.first(reject.reason, ": ".join(filter(None, [file, reject.reason, reject.detail])))
        if reject.reason in _LISTED_REASONS:
            tally.sample(reject.reason, [file])


def _tables(documents: Sequence[Document]) -> tuple[pa.Table, pa.Table]:
    def column(name: str) -> pa.Array:
        return pa.array([getattr(document, name) for document in documents], FIELDS[name])

    encoded = [document.text.encode() for document in documents]
    ids = [document_id(it.repo, it.path, text) for it, text in zip(documents, encoded, strict=True)]
    own = [msgspec.json.encode(it.columns, order="sorted") if it.columns else b"" for it in documents]
    keys = {name: column(name) for name in FIELDS if name not in _TEXTS}
    keys["id"] = pa.array(ids, pa.string())
    keys["size"] = pa.array(map(len, encoded), pa.int64())
    keys["parsed"] = pa.array([bool(document.outline) for document in documents], pa.bool_())
    keys["columns"] = pa.array(own, pa.binary())
    texts = {name: column(name) for name in _TEXTS if name != "text"}
    texts["text"] = pa.array(encoded, pa.binary()).view(pa.string())
    return pa.table(keys), pa.table(texts)
