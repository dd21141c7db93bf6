"""The syntax offsets that are staged with a document, so that nothing later needs a second parse."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int32]


def _table(width: int) -> Any:
    return field(default_factory=lambda: np.empty((0, width), np.int32), metadata={"width": width})


@dataclass(frozen=True)
class Outline:
    """Offsets into the text's UTF-8 bytes. Each table is sorted by its first column."""

    breaks: Table = _table(1)
    """Starts of lines between definitions: good places to cut a long file."""
    nodes: Table = _table(2)
    """Start and end of a sample of nodes, drawn in proportion to their size."""
    siblings: Table = _table(2)
    """Start and end of a sample of runs of sibling nodes."""
    functions: Table = _table(6)
    """Start and end of each function, of its body without braces, and of its doc comment (0 and 0 without one)."""

    def pack(self) -> bytes:
        return pack_rows(*(getattr(self, table.name).tolist() for table in fields(self)))

    @staticmethod
    def unpack(packed: bytes) -> "Outline":
        if not packed:
            return _EMPTY
        values, tables = np.frombuffer(packed, "<i4"), []
        start = len(fields(Outline))
        for table, rows in zip(fields(Outline), values[:start].tolist(), strict=True):
            end = start + rows * table.metadata["width"]
            tables.append(values[start:end].reshape(rows, table.metadata["width"]))
            start = end
        return Outline(*tables)


_EMPTY = Outline()


def pack_rows(*tables: Sequence[Sequence[int]]) -> bytes:
    """A packed outline from the rows of its tables. For a few dozen rows, NumPy would cost more than it saves."""
    values = [*map(len, tables), *chain.from_iterable(chain(*tables))]
    return struct.pack(f"<{len(values)}i", *values)
