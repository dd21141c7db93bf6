"""Examples of each reject reason and the largest clusters of duplicates, from a bounded part of `rejected/`."""

from collections import Counter, defaultdict
from typing import NamedTuple

from fimbeam.pipeline.inspection.built import Built, Record, full_name
from fimbeam.pipeline.inspection.files import original_of

_EXAMPLES = 3
_CLUSTERS = 8


class Cluster(NamedTuple):
    kept: str
    removed: int
    examples: list[str]


class Rejects(NamedTuple):
    read: int
    examples: dict[str, list[Record]]
    clusters: list[Cluster]


def sample_rejects(built: Built) -> Rejects:
    """From the first shard. Shards are ranges of a hash and hold about 100,000 rows at most, so it is a fair sample."""
    by_reason: dict[str, list[Record]] = defaultdict(list)
    by_original: dict[str, list[str]] = defaultdict(list)
    counts = built.manifest["counts"]["rejected"]
    name = next(iter(built.names("rejected")), "")
    rows = next((file["rows"] for file in built.manifest["files"] if file["path"] == name), 0)
    share = rows / max(sum(counts.values()), 1)
    # The rows are sorted by name, so examples are taken at even steps and not from the top.
    steps = {reason: max(1, int(count * share) // _EXAMPLES) for reason, count in counts.items()}
    seen: Counter[str] = Counter()
    for reject in built.records_in(name) if name else ():
        reason = reject["reason"]
        if seen[reason] % steps[reason] == steps[reason] // 2 and len(by_reason[reason]) < _EXAMPLES:
            by_reason[reason].append(reject | {"name": full_name(reject)})
        seen[reason] += 1
        if original := original_of(reject):
            by_original[original].append(full_name(reject))
    largest = sorted(by_original.items(), key=lambda pair: (-len(pair[1]), pair[0]))[:_CLUSTERS]
    clusters = [Cluster(kept, round(len(names) / share), names[:_EXAMPLES]) for kept, names in largest]
    return Rejects(rows, by_reason, clusters)
