"""What an objective makes of a document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]

CONTEXT = "context"
"""The layout of a file that is repeated before one that imports it. Another example covers it."""
LEADING = "leading"
"""The layout of a file that stays plain because its template rearranges only an example's last."""


class Piece(NamedTuple):
    """The part of one document that an example covers. Offsets count the curated text's UTF-8 bytes."""

    document_id: str
    byte_start: int
    byte_end: int
    chunk: int
    layout: str = "plain"
    span_kind: str = ""
    middle_start: int = 0
    middle_end: int = 0


@dataclass(slots=True)
class Example:
    input_ids: Ids
    pieces: list[Piece]
    epoch: int
    extras: Mapping[str, Any] = field(default_factory=dict)
    """A list of values for each of the objective's own columns."""
    masked: tuple[int, int] = (0, 0)
    """For the manifest's achieved rate: how many tokens a masking objective hid, and of how many. No row holds it."""
    is_prose: bool = False
    """For the manifest's FIM rate, which is that of the code. No row holds it."""
    about: Callable[[], Mapping[str, Any]] = dict
    """Gives what its line of JSON says beside the text of its ids. No row holds this either."""

    @property
    def id(self) -> str:
        piece = self.pieces[-1]
        return f"{piece.document_id}-{piece.chunk}-{self.epoch}"
