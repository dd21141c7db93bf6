"""The bytes of text that each id stands for, in byte-level and SentencePiece vocabularies."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from fimbeam.transforms.tokenize.base import Ids, Offsets
from fimbeam.transforms.tokenize.bpe.definition import SPACE_MARK, Definition, steps

_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = sorted(set(range(256)).difference(_VISIBLE))
BYTE_SYMBOLS = {byte: chr(byte) for byte in _VISIBLE} | {byte: chr(256 + rank) for rank, byte in enumerate(_HIDDEN)}
"""How a byte-level vocabulary spells each byte."""
BYTE_PIECE = re.compile("<0x([0-9A-F]{2})>")
"""How a SentencePiece vocabulary does."""
NFC = {"type": "NFC"}
MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE_MARK}
PREPEND = {"type": "Prepend", "prepend": SPACE_MARK}
_TO_LATIN_1 = {ord(symbol): byte for byte, symbol in BYTE_SYMBOLS.items()}


class Surface:
    """For a definition that `has_surface`, without its control tokens."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._byte_level = definition.is_byte_level
        self._added = {token.content for token in definition.added_tokens}
        normalizers = steps(definition.normalizer)
        self._composes = NFC in normalizers
        self._always_leads = PREPEND in normalizers
        self._leads = definition.continued is not definition
        # Each stretch between added tokens gets a space of its own, and stripped whitespace is in no token.
        self._countable = all(step in (NFC, MARK_SPACES, PREPEND) for step in normalizers) and not any(
            self._leads or token.lstrip or token.rstrip for token in definition.added_tokens
        )

    def spell(self, token: str) -> bytes:
        if self._byte_level:
            if token in self._added or not _TO_LATIN_1.keys() >= set(map(ord, token)):
                return token.encode()
            return token.translate(_TO_LATIN_1).encode("latin-1")
        byte = BYTE_PIECE.fullmatch(token)
        return bytes.fromhex(byte[1]) if byte else token.replace(SPACE_MARK, " ").encode()

    def text(self, tokens: Iterable[str], continuation: bool) -> str:
        text = b"".join(map(self._spelt.__getitem__, tokens)).decode(errors="replace")
        return text.removeprefix(" ") if self._leads and not continuation else text

    @cached_property
    def _spelt(self) -> dict[str, bytes]:
        return {token: self.spell(token) for token in self._definition.vocabulary}

    @cached_property
    def lengths(self) -> Offsets:
        """By id. The unknown token has none, so that text which holds it does not add up."""
        definition = self._definition
        pieces = definition.pieces
        lengths = np.zeros(max(max(pieces.values()), *(token.id for token in definition.added_tokens), 0) + 1, np.int64)
        sizes = map(len, pieces if self._byte_level else map(self.spell, pieces))
        lengths[np.fromiter(pieces.values(), np.int64)] = np.fromiter(sizes, np.int64)
        for token in definition.added_tokens:
            lengths[token.id] = len(self.spell(token.content))
        if definition.option("unk_token") in pieces:
            lengths[pieces[definition.option("unk_token")]] = 0
        return lengths

    def ends(self, text: str, ids: Ids, continuation: bool) -> Offsets | None:
        """Where each id ends, or None if the ids do not spell the text.

        Past the checks here, a token can only stand for more bytes than its length (a dropped byte, a literal space
        mark), never for fewer. So if the total is right, every end is.
        """
        is_ascii = text.isascii()
        if not self._countable or (self._composes and not is_ascii and not unicodedata.is_normalized("NFC", text)):
            return None
        ends: Offsets = self.lengths.take(ids).cumsum()
        if self._leads and not continuation and (self._always_leads or not text.startswith(" ")):
            ends -= 1
        return ends if not len(ids) or ends[-1] == (len(text) if is_ascii else len(text.encode())) else None


def has_surface(definition: Definition) -> bool:
    marks_spaces = MARK_SPACES in steps(definition.normalizer) or any(
        step["type"] == "Metaspace" for step in steps(definition.pre_tokenizer)
    )
    return definition.is_byte_level or (definition.is_plain_bpe and marks_spaces)
