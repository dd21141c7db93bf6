"""A unit of reading: some files of a tree, a container file or a piece of one, or a repository."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from fimbeam.transforms.core.settings import KIB

T = TypeVar("T")
Kind = Literal["files", "jsonl", "parquet", "arrow", "zip", "tar", "git"]

LEAST_WEIGHT = 2 * KIB
"""What the smallest file or row counts for, so that a batch is bounded in number as well as in bytes."""


class Declared(NamedTuple):
    """What a tree's `.gitattributes` and licence files say of a file, as the fields of its document."""

    language: str = ""
    attributes: str = ""
    license: str = ""


class File(NamedTuple):
    location: bytes
    """Bytes, since a name on disk need not be valid Unicode."""
    repo: str
    path: str
    size: int
    stamp: str = ""
    fault: str = ""
    """Why it cannot be opened: a reject reason such as `link` or `unreadable`, or what git said of a repository."""
    declared: Declared = Declared()


@dataclass(frozen=True, kw_only=True)
class Source:
    kind: Kind
    input: int
    size: int
    """The bytes to read."""
    files: tuple[File, ...]
    """A tree's files, or the one container."""
    start: int = 0
    stop: int | None = None
    """With `start`, a piece's bytes of JSON Lines or of any stream's start, row groups, or members of a zip."""
    line: int = 1
    """The number of the piece's first line."""
    streamed: bool = False
    """It could not be cut, and may hold far more than a batch."""
    prose: bool = False

    @property
    def container(self) -> bool:
        return self.kind != "files"

    @property
    def location(self) -> str:
        return os.fsdecode(self.files[0].location)

    def as_stored(self) -> dict[str, object]:
        """A data set records a digest of this, so what uses no later field keeps its released form."""
        files = [file if any(file.declared) else file[:-1] for file in self.files]
        return {name: value for name, value in vars(self).items() if name != "prose" or value} | {"files": files}


def batches(items: Iterable[T], weigh: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """The items in order, in lists that weigh at most `limit` unless one item alone does."""
    batch: list[T] = []
    total = 0
    for item in items:
        weight = max(weigh(item), LEAST_WEIGHT)
        if batch and total + weight > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += weight
    if batch:
        yield batch
