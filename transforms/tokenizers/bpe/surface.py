"""The bytes of text that each id stands for, in byte-level and SentencePiece vocabularies."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, cached_property

import numpy as np
from msgspec.structs import replace

from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import SEAM, Offsets
from fimbeam.transforms.tokenizers.bpe.definition import SPACE_MARK, Definition, steps

_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = sorted(set(range(256)).difference(_VISIBLE))
BYTE_SYMBOLS = {byte: chr(byte) for byte in _VISIBLE} | {byte: chr(256 + rank) for rank, byte in enumerate(_HIDDEN)}
"""How a byte-level vocabulary spells each byte."""
BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
"""How a SentencePiece vocabulary does."""
BYTE_PIECE = re.compile("<0x([0-9A-F]{2})>")
NFC = {"type": "NFC"}
MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE_MARK}
PREPEND = {"type": "Prepend", "prepend": SPACE_MARK}
TO_LATIN_1 = {ord(symbol): byte for byte, symbol in BYTE_SYMBOLS.items()}


class Surface:
    """For a definition that `has_surface`, without its control tokens."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self._byte_level = definition.is_byte_level
        self._added = {token.content for token in definition.added_tokens}
        normalizers = steps(definition.normalizer)
        self._composes = NFC in normalizers
        self._normalizes = any(step not in (NFC, MARK_SPACES, PREPEND) for step in normalizers)
        self._leads = definition.continued is not definition
        self._always_leads = PREPEND in normalizers
        self._spaces = (" ",) if self._byte_level else (" ", SPACE_MARK)
        self.leads_everywhere = self._leads and (bool(self._added) or len(steps(definition.pre_tokenizer)) > 1)
        """Each stretch between added tokens, or each word, may get a space of its own."""

    def leads(self, text: str, continuation: bool) -> bool:
        """Whether a space is put before the text."""
        if not self._leads or continuation or not text:
            return False
        return self._always_leads or not text.startswith(self._spaces)

    def changes(self, text: str) -> bool:
        """Whether the normalizer may change more than spaces. Python's Unicode is newer than the reference's."""
        return self._normalizes or (self._composes and not unicodedata.is_normalized("NFC", text))

    def spans_seams(self) -> bool:
        """Whether a token may hold both sides of a seam."""
        if self.definition.option("ignore_merges") and not self._byte_level:
            return True
        pieces = "\0".join(self.definition.pieces).replace(BYTE_SYMBOLS[0x20] if self._byte_level else SPACE_MARK, " ")
        return any(re.search(SEAM, token.replace(SPACE_MARK, " ")) for token in (pieces, *self._added))

    def spell(self, token: str) -> bytes:
        if self._byte_level:
            return token.encode() if token in self._added else unspell(token)
        byte = BYTE_PIECE.fullmatch(token)
        return bytes.fromhex(byte[1]) if byte else token.replace(SPACE_MARK, " ").encode()

    def text(self, tokens: Iterable[str], continuation: bool) -> str:
        text = b"".join(map(self._spelt, tokens)).decode(errors="replace")
        return text.removeprefix(" ") if self._leads and not continuation else text

    @cached_property
    def _spelt(self) -> Callable[[str], bytes]:
        """Token by token, since a reader of a few rows meets few of them."""
        return cache(self.spell)

    @cached_property
    def lengths(self) -> Offsets:
        """By id. The unknown token has none, so that text which holds it does not add up."""
        pieces = self.definition.pieces
        lengths = np.zeros(self.definition.size, np.int64)
        sizes = map(len, pieces if self._byte_level else map(self.spell, pieces))
        lengths[np.fromiter(pieces.values(), np.int64)] = np.fromiter(sizes, np.int64)
        for token in self.definition.added_tokens:
            lengths[token.id] = len(self.spell(token.content))
        if (unknown := self.definition.option("unk_token")) in pieces:
            lengths[pieces[unknown]] = 0
        return lengths

    def ends(self, text: str, ids: Ids, continuation: bool) -> Offsets | None:
        """Where each id ends in a text that the normalizer does not change, or None if the ids do not spell it.

        Past the checks here, a token can only stand for more bytes than its length (a dropped byte, a literal space
        mark), never for fewer. So if the total is right, every end is.
        """
        if self.leads_everywhere:
            return None
        ends: Offsets = self.lengths.take(ids).cumsum()
        if self.leads(text, continuation):
            ends -= 1
        return ends if not len(ids) or ends[-1] == (len(text) if text.isascii() else len(text.encode())) else None

    def moved_ends(self, ids: Ids, others: Ids, their_ends: Offsets) -> Offsets:
        """The ends of ids that spell what other ids do, cut at other places."""
        ours, theirs = self.lengths.take(ids).cumsum(), self.lengths.take(others).cumsum()
        inside = theirs.searchsorted(ours)
        ends: Offsets = np.maximum(their_ends[inside] - (theirs[inside] - ours), np.append(0, their_ends)[inside])
        ends[-1:] = their_ends[-1:]
        return ends

    def narrowed(self, text: str) -> Definition:
        """A small definition, with other ids, that cuts this text into the same pieces of up to 32 symbols."""
        spelt = f" {text}".replace(" ", SPACE_MARK)
        if self._byte_level:
            spelt = f" {text}".encode().decode("latin-1").translate(BYTE_SYMBOLS)
        wanted = {spelt[start : start + size] for start in range(len(spelt)) for size in range(1, 33)}
        wanted |= {*BYTE_SYMBOLS.values(), *BYTE_PIECES, self.definition.option("unk_token")}
        pieces = self.definition.pieces
        vocab = {piece: index for index, piece in enumerate(sorted(wanted & pieces.keys(), key=pieces.__getitem__))}
        merges = [pair for pair in self.definition.merges_into(vocab) if pair[0] in vocab]
        narrow = replace(self.definition, added_tokens=()).with_options(vocab=vocab, merges=merges)
        return narrow.with_added(self.definition.added_tokens)


def unspell(piece: str) -> bytes:
    """The bytes of a byte-level piece. One that is spelt otherwise is never produced, and stands for itself."""
    try:
        return piece.translate(TO_LATIN_1).encode("latin-1")
    except UnicodeEncodeError:
        return piece.encode()


def has_surface(definition: Definition) -> bool:
    marks_spaces = MARK_SPACES in steps(definition.normalizer) or any(
        step["type"] == "Metaspace" for step in steps(definition.pre_tokenizer)
    )
    return definition.is_byte_level or (definition.is_plain_bpe and marks_spaces)
