"""A document on its way to examples: where it may be cut, and the ids of any stretch of it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.tokenizers.base import SEAM, Offsets, Tokenizer

_BREAK_REACH = 0.02
"""How much of a chunk is given up to end it between definitions. What is given up is mostly a gap in its row."""
_LONGEST_CLUSTER = 64
_OUTER_SEAMS = re.compile(f"(?s)(.*?{SEAM}).*{SEAM}".encode())
_LEAST_REUSED = 512
"""A shorter stretch is encoded sooner than its two margins are."""


class Text:
    """Positions are offsets in the text's UTF-8 bytes."""

    def __init__(self, document: Document, name: str, epoch: int, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        self.document = document
        self.id = name
        self.epoch = epoch
        self.tokenizer = tokenizer
        self.spec = spec
        self.data = document.text.encode()
        self.skipped: list[Rejection] = []
        """Parts of it that an objective could not use, though it used the rest."""

    @cached_property
    def length(self) -> int:
        return len(self.data)

    @cached_property
    def outline(self) -> Outline:
        # One that is there only for `documents/` must not move a cut.
        return Outline.unpack(self.document.outline if self.spec.uses_syntax else b"")

    def draws(self, purpose: str, chunk: int) -> Draws:
        return Draws(self.spec.seed, purpose, self.id, chunk, self.epoch)

    def piece(self, start: int, end: int, chunk: int, *layout: Any) -> Piece:
        return Piece(self.id, start, end, chunk, *layout)

    def framed(self, piece: Piece, before: str = "", after: str = "") -> tuple["Text", Piece]:
        """The piece between two strings as a text of its own, and the piece that covers all three.

        That begins at offset 1, since at 0 a SentencePiece tokenizer would put a space before it.
        """
        code = self.data[piece.byte_start : piece.byte_end].decode()
        document = replace(self.document, text=f" {before}{code}{after}", outline=b"")
        text = Text(document, f"{self.id}/{piece.chunk}", self.epoch, self.tokenizer, self.spec)
        shift = 1 + len(before.encode()) - piece.byte_start
        span = (piece.span_kind, piece.middle_start + shift, piece.middle_end + shift)
        return text, text.piece(1, text.length, piece.chunk, piece.layout, *span)

    def encode(self, start: int, end: int, continuation: bool = False) -> Ids:
        """The ids of this text on its own. Between its first seam and its last they are those of the whole file."""
        if "_whole" in vars(self):
            ids, ends = self._whole
            if (start, end, continuation) == (0, self.length, False):
                return ids
            reuses = self.tokenizer.has_seams and end - start >= _LEAST_REUSED
            if reuses and (seams := _OUTER_SEAMS.match(self.data, start, end)):
                first, last = seams.end(1), seams.end()
                low, high = ends.searchsorted((first, last), "right")
                if ends[low - 1] == first and ends[high - 1] == last:
                    return join(self._encode(start, first, continuation), ids[low:high], self._encode(last, end, True))
        return self._encode(start, end, continuation)

    def _encode(self, start: int, end: int, continuation: bool) -> Ids:
        text = self.data[start:end].decode()
        return self.tokenizer.encode(text, continuation=continuation or start > 0, seed=self._dropout_seed + start)

    def encode_with_ends(self, start: int, end: int) -> tuple[Ids, Offsets]:
        text = self.data[start:end].decode()
        ids, ends = self.tokenizer.encode_with_ends(text, continuation=start > 0, seed=self._dropout_seed + start)
        return ids, ends + start if start else ends

    def cut(self, start: int, room: int) -> int:
        """Where a chunk of about `room` tokens ends: between definitions, else lines, else characters."""
        if self.length - start <= room:
            return self.length
        ends = self._whole[1]
        last = int(ends.searchsorted(start, "right")) + max(room, 1) - 1
        if last >= len(ends) - 1:
            return self.length
        limit = int(ends[last])
        breaks = self.outline.breaks[:, 0]
        nearest = int(breaks.searchsorted(limit, "right")) - 1
        if nearest >= 0 and breaks[nearest] >= limit - (limit - start) * _BREAK_REACH:
            return int(breaks[nearest])
        line = self.data.rfind(b"\n", start, limit) + 1
        # A line that takes over half a chunk is cut inside, or its row would be half empty.
        if line > (start + limit) // 2:
            return line
        return max(self.boundary(limit, start), self._next_character(start))

    def boundary(self, position: int, floor: int) -> int:
        """The nearest place at or before the position that parts no character, and no letter from its accent."""
        while floor < position < self.length and self.data[position] & 0xC0 == 0x80:
            position -= 1
        # A normaliser composes such clusters, but only where it sees them whole.
        candidate = position
        while floor < candidate and position - candidate < _LONGEST_CLUSTER and self._continues_cluster(candidate):
            candidate -= 1
        return candidate if position - candidate < _LONGEST_CLUSTER else position

    def _continues_cluster(self, position: int) -> bool:
        if position == self.length or self.data[position] < 0x80:
            return False
        if self.data[position] & 0xC0 == 0x80:
            return True
        character = self.data[position : self._next_character(position)].decode()
        # The oldest table that Python ships, since its current one changes from version to version.
        return unicodedata.ucd_3_2_0.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"

    def _next_character(self, position: int) -> int:
        first = self.data[position]
        return position + 1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0)

    @cached_property
    def _whole(self) -> tuple[Ids, Offsets]:
        return self.encode_with_ends(0, self.length)

    @cached_property
    def _dropout_seed(self) -> int:
        return hash64(self.spec.seed, "dropout", self.id, self.epoch) >> 1


class TokenText(Text):
    """For a family that encodes whole files only. Positions count tokens, and every piece names the whole file."""

    @cached_property
    def ids(self) -> Ids:
        return self.tokenizer.encode(self.document.text, language=self.document.language, seed=self._dropout_seed)

    @cached_property
    def length(self) -> int:
        return len(self.ids)

    def piece(self, start: int, end: int, chunk: int, *layout: Any) -> Piece:
        return Piece(self.id, 0, len(self.data), chunk, *layout)

    def encode(self, start: int, end: int, continuation: bool = False) -> Ids:
        return self.ids[start:end]

    def cut(self, start: int, room: int) -> int:
        return min(self.length, start + max(room, 1))


def open_text(document: Document, name: str, epoch: int, tokenizer: Tokenizer, spec: ExampleSpec) -> Text:
    return (Text if tokenizer.cuts_text else TokenText)(document, name, epoch, tokenizer, spec)


def chunked(
    text: Text, limit: int, room: Callable[[int], int], make: Callable[[int, int, int], Example]
) -> Iterator[Example]:
    """Examples of at most `limit` tokens that cover the text.

    `make(start, end, chunk)` builds one from about `room(chunk)` tokens of text. Cuts add tokens that no count
    foresees, so one that comes out too long is cut again, shorter.
    """
    start = chunk = 0
    while start < text.length:
        tokens = room(chunk)
        while True:
            end = text.cut(start, tokens)
            example = make(start, end, chunk)
            if (excess := len(example.input_ids) - limit) <= 0:
                break
            if tokens <= 1:
                raise Rejection("too_long", f"the text at offset {start} does not fit {limit} tokens however it is cut")
            tokens = max(1, min(tokens, end - start) - excess)
        yield example
        start, chunk = end, chunk + 1


def join(*parts: Any) -> Ids:
    """One array from arrays and lists of ids, whose type an empty list cannot change."""
    return np.concatenate(parts, dtype=np.int32, casting="unsafe")
