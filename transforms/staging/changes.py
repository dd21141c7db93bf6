"""Changes among the steps: how one that judges a file judges both of its versions, and what a part keeps of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from fimbeam.transforms.core.change import Change, by_commit
from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.staging.batch import Batch, Record, Step

_DRAFTS = pa.schema({"commit": pa.string(), "time": pa.int64(), "side": pa.string(), "text": pa.binary()})


class Draft(NamedTuple):
    """An example before it has ids."""

    group: str
    """Examples are drawn by groups, each of which has its quota."""
    record: bytes


def drafts_table(changes: Sequence[Change], drafts: Sequence[list[Draft]]) -> pa.Table:
    columns = {name: [getattr(change, name) for change in changes] for name in ("commit", "time", "side")}
    return pa.table({**columns, "text": list(map(msgspec.msgpack.encode, drafts))}, _DRAFTS)


def drafts_in(table: pa.Table, row: int) -> list[Draft]:
    return msgspec.msgpack.decode(table["text"][row].as_py(), type=list[Draft])


def on_both_sides(step: Step) -> Step:
    """A change is rejected if either version is."""
    return replace(step, function=partial(_on_both_sides, step))


def _on_both_sides(step: Step, batch: Batch, settings: Any) -> Batch:
    changes = [change for changes in by_commit(batch.documents) for change in changes]
    versions = [version for change in changes for version in (change.old, change) if version and version.text]
    done = step.function(replace(batch, documents=list(versions)), settings)
    kept = {version.tag: version for version in done.documents if isinstance(version, Change)}
    lost = (version.tag for version in versions if version.tag not in kept)
    rejects = dict(zip(lost, done.rejects[len(batch.rejects) :], strict=True))
    return batch.holding(_joined(changes, kept, rejects))


def _joined(changes: list[Change], kept: dict[object, Change], rejects: dict[object, Reject]) -> Iterator[Record]:
    for change in changes:
        old = change.old
        reject = rejects.get(change.tag) or (old and rejects.get(old.tag))
        yield reject or replace(kept.get(change.tag, change), old=old and kept.get(old.tag, old))
