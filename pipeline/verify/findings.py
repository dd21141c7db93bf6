"""What the checks found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fimbeam.pipeline.inspection.built import Unreadable, reading
from fimbeam.transforms.core.shortage import shortages

SHOWN = 5
"""The most faults that are spelt out for one file."""


class Findings:
    def __init__(self) -> None:
        self.faults: Counter[str] = Counter()
        """How many, by the file or folder that is wrong."""
        self.notes: list[str] = []
        self._messages: dict[str, list[str]] = defaultdict(list)

    def fault(self, name: str, message: str) -> None:
        self.faults[name] += 1
        if self.faults[name] <= SHOWN:
            self._messages[name].append(message)

    def include(self, other: "Findings") -> None:
        self.faults += other.faults
        for name, messages in other._messages.items():
            self._messages[name] += messages

    def compare(self, name: str, found: Mapping[str, int], stated: Mapping[str, int], what: str = "{}") -> None:
        for key in sorted(found.keys() | stated.keys()):
            if (have := found.get(key, 0)) != (want := stated.get(key, 0)):
                self.fault(name, f"{what.format(key)}: {have:,} were found, and the manifest says {want:,}")

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Ends the checks of a file that cannot be read, and no others."""
        try:
            with shortages(), reading(name):
                yield
        except Unreadable as error:
            self.fault(error.name, f"cannot be read: {error.cause}")

    def lines(self) -> Iterator[str]:
        yield from self.notes
        for name, count in sorted(self.faults.items()):
            yield from (f"{name}: {message}" for message in self._messages[name])
            if count > SHOWN:
                yield f"{name}: and {count - SHOWN:,} more faults"
