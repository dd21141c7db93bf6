"""Moving shards and deleting work files. There are as many as the corpus is large, so a cluster's workers help."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.engine import Output, Slice

Spread = Callable[[Callable[[Any], None], Sequence[Any]], None]
"""Calls an importable function on each item, on the workers."""
MANY_MOVES = 2000
MANY_FILES = 50_000
"""The launcher does up to this much alone, in less time than a job takes to start."""
_MOVES_PER_BATCH = 200


def move_shards(pairs: list[tuple[str, str]], work: str, spread: Spread | None) -> None:
    if not (spread and len(pairs) > MANY_MOVES):
        storage.move(pairs)
        return
    # In a file, which keeps the job's graph small.
    output, starts = Output(work), range(0, len(pairs), _MOVES_PER_BATCH)
    batches = [output.store_bytes(msgspec.json.encode(pairs[start : start + _MOVES_PER_BATCH])) for start in starts]
    output.finish()
    spread(_move_batch, batches)


def delete_from_runs(work: str, kind: str, spread: Spread | None) -> None:
    """Deletes `done` or `data` from each version's folder in `work`. Both are divided by their files' first letters."""
    for name in storage.children(work):
        if name.endswith("/"):
            folder = storage.join(work, name + kind)
            if spread and any(islice(storage.walk(folder), MANY_FILES, None)):
                spread(storage.delete_folder, [storage.join(folder, part) for part in storage.children(folder)])
            storage.delete_folder(folder)


def _move_batch(batch: Slice) -> None:
    storage.move(msgspec.json.decode(batch.read(), type=list[tuple[str, str]]))
