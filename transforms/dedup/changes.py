"""Fingerprints for changes. A cherry-pick changes the same lines, whatever lies around them by then."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import pyarrow as pa
import xxhash

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.fingerprint import SCHEMA
from fimbeam.transforms.dedup.minhash import sketch
from fimbeam.transforms.staging.batch import Batch

_TELLING_BYTES = 200
"""Unrelated commits make the same shorter change, so that is a copy only together with the rest of its commit."""
_HASH_BITS = 24


def fingerprint_changes(batch: Batch, near: bool) -> Batch:
    """The documents are diffs by now."""
    assert batch.drafts is not None
    commits, times, sides = batch.drafts.select(["commit", "time", "side"]).to_pydict().values()
    changed = [_changed_lines(document.text) for document in batch.documents]
    groups = [list(rows) for _, rows in groupby(range(len(changed)), lambda row: commits[row] if sides[row] else row)]
    # One for each commit, whose own files are often alike, and are all wanted.
    largest = [max(rows, key=lambda row: len(changed[row])) for rows in groups] if near else []
    sketches = dict(zip(largest, sketch([changed[row] for row in largest]), strict=True)) if largest else {}
    columns = {
        "text_hash": [digest for rows in groups for digest in _digests([changed[row] for row in rows])],
        "minhash": list(map(sketches.get, range(len(changed)))),
        "variant": [_oldest_first(time, it.text) for time, it in zip(times, batch.documents, strict=True)],
    }
    return replace(batch, fingerprints=pa.table(columns, SCHEMA))


def _changed_lines(diff: str) -> bytes:
    lines = diff[diff.index("\n@@") :].split("\n")
    return "\n".join(line[0] + line[1:].strip() for line in lines if line.startswith(("-", "+"))).encode()


def _digests(commit: list[bytes]) -> Iterator[bytes]:
    whole, seen = b"\0".join(sorted(commit)), Counter[bytes]()
    for lines in commit:
        seen[lines] += 1
        yield xxhash.xxh3_128_digest(b"%d %s\0%s" % (seen[lines], lines, whole * (len(lines) < _TELLING_BYTES)))


def _oldest_first(time: int, text: str) -> int:
    return min(time, 2**39) << _HASH_BITS | hash64(text) >> 64 - _HASH_BITS
