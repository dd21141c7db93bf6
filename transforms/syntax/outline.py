"""The syntax offsets that are staged with a document, so that nothing later needs a second parse."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int32]
_WIDTHS = (1, 2, 2, 6)
"""The columns of each of an outline's tables."""


@dataclass(frozen=True)
class Outline:
    """Offsets into the text's UTF-8 bytes. Each table is sorted by its first column."""

    breaks: Table
    """Starts of lines between definitions: good places to cut a long file."""
    nodes: Table
    """Start and end of a sample of nodes, drawn in proportion to their size."""
    siblings: Table
    """Start and end of a sample of runs of sibling nodes."""
    functions: Table
    """Start and end of each function, of its body without braces, and of its doc comment (0 and 0 without one)."""

    @staticmethod
    def unpack(packed: bytes) -> "Outline":
        if not packed:
            return _EMPTY
        values, tables = np.frombuffer(packed, "<i4"), []
        start = len(_WIDTHS)
        for rows, width in zip(values[:start].tolist(), _WIDTHS, strict=True):
            end = start + rows * width
            tables.append(values[start:end].reshape(rows, width))
            start = end
        return Outline(*tables)


def pack_rows(*tables: Sequence[Sequence[int]]) -> bytes:
    """A packed outline from the rows of its tables. For a few dozen rows, NumPy would cost more than it saves."""
    values = [*map(len, tables), *chain.from_iterable(chain(*tables))]
    return struct.pack(f"<{len(values)}i", *values)


NO_ROWS = pack_rows([], [], [], [])
_EMPTY = Outline.unpack(NO_ROWS)
