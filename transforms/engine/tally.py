"""What a run publishes about itself. It travels as pipeline data, since runners lose or double metrics."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

SAMPLE_SIZE = 1000


@dataclass
class Tally:
    counts: dict[tuple[str, ...], int] = field(default_factory=dict)
    """By paths such as `("scrubbed", "email")`. Those that get published depend on the data and the recipe alone."""
    samples: dict[str, list[str]] = field(default_factory=dict)
    """For each name, the first `SAMPLE_SIZE` distinct strings in sorted order."""
    firsts: dict[str, str] = field(default_factory=dict)
    """For each name, only the first."""
    seconds: dict[str, float] = field(default_factory=dict)
    reused_tasks: int = 0

    def count(self, *path: str, amount: int = 1) -> None:
        self.counts[path] = self.counts.get(path, 0) + amount

    def sample(self, name: str, values: Iterable[str]) -> None:
        self.samples[name] = sorted({*self.samples.get(name, ()), *values})[:SAMPLE_SIZE]

    def first(self, name: str, value: str) -> None:
        self.firsts[name] = min(value, self.firsts.get(name, value))

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """Puts down to the name the time that no timing inside it takes."""
        start = time.perf_counter() - sum(self.seconds.values())
        yield
        end = time.perf_counter() - sum(self.seconds.values())
        self.seconds[name] = self.seconds.get(name, 0) + end - start

    def add(self, other: "Tally") -> None:
        for path, amount in other.counts.items():
            self.count(*path, amount=amount)
        for name, values in other.samples.items():
            self.sample(name, values)
        for name, value in other.firsts.items():
            self.first(name, value)
        for name, seconds in other.seconds.items():
            self.seconds[name] = self.seconds.get(name, 0) + seconds
        self.reused_tasks += other.reused_tasks

    def get(self, *path: str) -> int:
        return self.counts.get(path, 0)

    def under(self, name: str) -> dict[str, Any]:
        """The counts whose paths begin with the name, as sorted, nested dicts."""
        tree: dict[str, Any] = {}
        for (*branches, leaf), count in sorted(self.counts.items()):
            node = tree
            for branch in branches:
                node = node.setdefault(branch, {})
            node[leaf] = count
        return dict(tree.get(name, {}))
