"""The code that commits added after the cut-off, on its way to `test/`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec

from fimbeam.transforms.engine import Channel, Output, Slice
from fimbeam.transforms.staging.part import Part


@dataclass(frozen=True)
class Addition:
    """One commit's lines in one file. Files are known by their documents' ids."""

    commit: str
    file: str
    lines: dict[int, bytes]
    """The letters of each added line, by its number from 0."""
    new: list[int]
    """Those that were not moved, copied or merely changed."""
    holes: int
    imported: Sequence[str] = ()
    near: Sequence[str] = ()
    """All other files that its holes may see, as they stood at the commit."""


@dataclass(frozen=True)
class Commits:
    """Some commits of one repository, as many as one task can hold."""

    input: int
    versions: Part
    """Their files, which have been through the first steps."""
    stored: Slice

    @property
    def size(self) -> int:
        return self.versions.size

    def additions(self) -> list[Addition]:
        return msgspec.msgpack.decode(self.stored.read(), type=list[Addition])

    def with_additions(self, additions: list[Addition], output: Output) -> Self:
        return replace(self, stored=store_additions(additions, output))


def store_additions(additions: list[Addition], output: Output) -> Slice:
    return output.store_bytes(msgspec.msgpack.encode(additions))


COMMITS = Channel("commits", Commits)
