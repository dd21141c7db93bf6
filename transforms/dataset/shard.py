"""The interface of every row format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from fimbeam.transforms import storage

Row = dict[str, Any]
"""By column: a NumPy array of numbers, or a list of strings. A test also has plain strings."""


class Shard(ABC):
    """One shard of a data set. It holds no file open, so that it survives a fork or a pickle."""

    suffix: ClassVar[str]
    """Of the file that stands for it."""
    provenance: "Shard | None" = None
    """Has the rows' other columns, where the recipe keeps them apart."""

    @staticmethod
    @abstractmethod
    def files(rows: pa.Table, vocabulary_size: int) -> dict[str, Any]:
        """The rows as buffers, by suffix."""

    def __init__(self, folder: str, name: str, manifest: Mapping[str, Any]) -> None:
        self.folder = folder
        self.name = name
        self.path = storage.join(folder, name)
        self.manifest = manifest

    @abstractmethod
    def __len__(self) -> int:
        """The rows that the file itself says it has."""

    @abstractmethod
    def stored_row(self, index: int) -> Row: ...

    def row(self, index: int) -> Row:
        return self.stored_row(index) | (self.provenance.row(index) if self.provenance is not None else {})

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))
