"""What a run publishes about itself. It travels as pipeline data, since runners lose or double metrics."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
SAMPLE_SIZE = 1000


@dataclass(frozen=True, order=True)
class Written:
    """A finished file in the work folder, which waits for its place in the data set."""

    folder: str
    number: int
    suffix: str
    location: str
    size: int
    sha256: str
    rows: int
    tokens: int = 0


@dataclass
class Tally:
    counts: dict[str, int] = field(default_factory=dict)
    """By paths such as `rejected/duplicate`. They depend on the data and the recipe alone."""
    samples: dict[str, list[str]] = field(default_factory=dict)
    """For each name, the first `SAMPLE_SIZE` distinct strings in sorted order; under `first/`, only one."""
    files: list[Written] = field(default_factory=list)
    effort: dict[str, float] = field(default_factory=dict)
    """Seconds by stage, and tasks run or reused. These differ from run to run."""

    def count(self, name: str, amount: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + int(amount)

    def sample(self, name: str, values: Iterable[str]) -> None:
        size = 1 if name.startswith("first/") else SAMPLE_SIZE
        self.samples[name] = sorted({*self.samples.get(name, ()), *values})[:size]

    def spend(self, name: str, amount: float) -> None:
        self.effort[name] = self.effort.get(name, 0) + amount

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.spend(f"seconds/{stage}", time.perf_counter() - start)

    def timed(self, stage: str, items: Iterator[T]) -> Iterator[T]:
        """The items, with the time that it takes to make them, but not to use them, put down to the stage."""
        while True:
            with self.timing(stage):
                item = next(items, None)
            if item is None:
                return
            yield item

    def add(self, other: "Tally") -> "Tally":
        for name, count in other.counts.items():
            self.count(name, count)
        for name, values in other.samples.items():
            self.sample(name, values)
        for name, amount in other.effort.items():
            self.spend(name, amount)
        self.files += other.files
        return self

    def under(self, prefix: str) -> dict[str, int]:
        """The counts below a path, by the rest of their names."""
        start = f"{prefix}/"
        return {name.removeprefix(start): n for name, n in sorted(self.counts.items()) if name.startswith(start)}


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.add(tally)
    return result
