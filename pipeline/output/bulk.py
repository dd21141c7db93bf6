"""Moving shards and deleting work files. There are as many as the corpus is large, so a cluster's workers help."""

from itertools import islice

import msgspec

from fimbeam.pipeline.runners.base import Runner
from fimbeam.transforms import storage

MANY_MOVES = 2000
MANY_FILES = 50_000
"""The launcher does up to this much alone, in less time than a job takes to start."""
_MOVES_PER_BATCH = 200


def move_shards(pairs: list[tuple[str, str]], work: str, runner: Runner | None) -> None:
    if not (runner and runner.has_workers and len(pairs) > MANY_MOVES):
        storage.move(pairs)
        return
    # In a file, which keeps the job's graph small.
    starts = range(0, len(pairs), _MOVES_PER_BATCH)
    batches = [msgspec.json.encode(pairs[start : start + _MOVES_PER_BATCH]) for start in starts]
    storage.write(path := storage.join(work, "moves"), *batches)
    offset, ranges = 0, []
    for batch in batches:
        ranges.append((path, offset, len(batch)))
        offset += len(batch)
    runner.spread(_move_batch, ranges)


def delete_from_runs(work: str, kind: str, runner: Runner | None) -> None:
    """Deletes `done` or `data` from each version's folder in `work`. Both are divided by their files' first letters."""
    for name in storage.children(work):
        if name.endswith("/"):
            folder = storage.join(work, name + kind)
            if runner and runner.has_workers and any(islice(storage.walk(folder), MANY_FILES, None)):
                runner.spread(storage.delete_folder, [storage.join(folder, part) for part in storage.children(folder)])
            storage.delete_folder(folder)


def _move_batch(place: tuple[str, int, int]) -> None:
    storage.move(msgspec.json.decode(storage.read(*place), type=list[tuple[str, str]]))
