"""The syntax offsets that are staged with a document, so that nothing later needs a second parse."""

from dataclasses import dataclass, field, fields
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
    """Start and end of each function, of its body, and of its doc comment (0 and 0 without one)."""

    def pack(self) -> bytes:
        tables = [getattr(self, table.name) for table in fields(self)]
        return np.concatenate([[len(table) for table in tables], *map(np.ravel, tables)]).astype("<i4").tobytes()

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
