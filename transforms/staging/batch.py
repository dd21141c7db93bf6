"""A batch of documents, and the steps that curate it. A step is a plain function from a batch to a batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import pyarrow as pa

from fimbeam.transforms.core.change import Change
from fimbeam.transforms.core.document import Document, Reject, Replacement
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.engine import Memo, Tally

Record = Document | Reject
_RECORD_BYTES = 1500
"""What a record costs beside its text, so that a batch of tiny files is bounded too."""


@dataclass(frozen=True)
class Batch:
    documents: list[Document] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    fingerprints: pa.Table | None = None
    """A row for each document, once no step can change them any more."""
    replacements: list[Replacement] = field(default_factory=list)
    drafts: pa.Table | None = None
    """Where the documents are changes, a row for each: its commit, and the examples that it offers."""
    memo: Memo = field(default_factory=Memo)

    @property
    def records(self) -> list[Record]:
        return [*self.documents, *self.rejects]

    def holding(self, records: Iterable[Record]) -> Self:
        """The batch with these in the place of its documents. Its rejects stay."""
        documents, rejects = [], list(self.rejects)
        for record in records:
            if isinstance(record, Reject):
                rejects.append(record)
            else:
                documents.append(record)
        return replace(self, documents=documents, rejects=rejects)


@dataclass(frozen=True)
class Step:
    name: str
    function: Callable[[Batch, Any], Batch] = field(repr=False)
    settings: Any = None
    """With the name, this is all that decides what it does."""

    @classmethod
    def rule(cls, name: str, check: Callable[[Document, Any], None], settings: Any) -> Self:
        """A step that only rejects, by raising `Rejection`."""
        return cls(name, partial(_check_each, check), settings)


def run_steps(steps: Iterable[Step], batch: Batch, memo: Memo | None = None) -> Batch:
    batch = replace(batch, memo=memo) if memo else batch
    for step in steps:
        before = len(batch.rejects)
        with batch.tally.timing(step.name):
            batch = step.function(batch, step.settings)
        batch.tally.count("funnel", step.name, amount=len(batch.rejects) - before)
    return batch


def record_size(record: Record) -> int:
    if isinstance(record, Reject):
        return _RECORD_BYTES
    columns = sum(len(value) for value in record.columns.values() if isinstance(value, str)) if record.columns else 0
    old = len(record.old_text) if isinstance(record, Change) else 0
    return _RECORD_BYTES + len(record.text) + len(record.description) + columns + old


def batches(records: Iterable[Record], limit: int, tally: Tally) -> Iterator[Batch]:
    return batches_of_groups(zip(records), limit, tally)


def batches_of_groups(groups: Iterable[Sequence[Record]], limit: int, tally: Tally) -> Iterator[Batch]:
    """The records of a group stay together."""
    held: list[Record] = []
    size = 0
    for records in groups:
        held += records
        size += sum(map(record_size, records))
        if size >= limit:
            yield Batch(tally=tally).holding(held)
            held, size = [], 0
    if held:
        yield Batch(tally=tally).holding(held)


def _check_each(check: Callable[[Document, Any], None], batch: Batch, settings: Any) -> Batch:
    def checked(document: Document) -> Record:
        try:
            check(document, settings)
        except Rejection as rejection:
            return document.rejected(rejection.reason, rejection.detail)
        return document

    return batch.holding(map(checked, batch.documents))
