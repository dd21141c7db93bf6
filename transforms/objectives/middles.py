"""Checks what the columns of a fill-in-the-middle example say of its middles. Each check raises `Malformed`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fimbeam.transforms.core.example import Ids, Piece
from fimbeam.transforms.objectives.base import Malformed, Segment


def check_ranges(pieces: Sequence[Piece], rearranged: Sequence[Piece]) -> None:
    """A middle lies inside its piece, and a piece that is not rearranged has none."""
    with_middles = set(rearranged)
    for piece in pieces:
        first, last = (piece.byte_start, piece.byte_end) if piece in with_middles else (0, 0)
        if not first <= piece.middle_start <= piece.middle_end <= last:
            raise Malformed(f"its middle, bytes {piece.middle_start:,} to {piece.middle_end:,}, is out of range")


def check_sizes(rearranged: Sequence[Piece], segments: Sequence[Segment]) -> None:
    stated = {
        "middle": sum(piece.middle_end - piece.middle_start for piece in rearranged),
        "suffix": sum(piece.byte_end - piece.middle_end for piece in rearranged),
    }
    for part, size in stated.items():
        if (found := sum(len(text.encode()) for kind, text in segments if kind == part)) != size:
            raise Malformed(f"its {part} has {found:,} bytes, and the range of its middle gives {size:,}")


def masked_middles(ids: Ids, mask: Any, controls: Any) -> list[Ids]:
    """The runs of ids that the mask covers. Each ends with a control token, which is left off, and holds no other."""
    runs = np.split(ids, np.flatnonzero(np.diff(mask, prepend=0)))[1::2]
    places = [np.flatnonzero(np.isin(run, controls)).tolist() for run in runs]
    if not np.isin(mask, (0, 1)).all() or places != [[len(run) - 1] for run in runs]:
        raise Malformed("its completion_mask covers something other than middles and their ends")
    return [run[:-1] for run in runs]
