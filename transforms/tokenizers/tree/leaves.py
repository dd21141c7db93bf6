"""The BPE tokenizer for the text in a tree, with the bytes that each of its ids stands for."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer

_LONGEST_CACHED = 64


class Leaves(BpeTokenizer):
    @cached_property
    def pieces(self) -> Mapping[int, bytes]:
        """By id, for all but the control tokens and the grammar's symbols."""
        if self._surface is None:
            raise RequestError("The tree family needs a byte-level or SentencePiece BPE tokenizer for its leaves.")
        spell, controls = self._surface.spell, self._controls.ids
        return {index: spell(token) for token, index in self.vocabulary.items() if token and token not in controls}

    def ids(self, text: bytes, seed: int | None) -> list[int]:
        """Raises `Rejection` unless they spell the text."""
        if seed is not None and self._settings.dropout:
            return self._checked(text, seed)
        return self._cached(text) if len(text) <= _LONGEST_CACHED else self._checked(text)

    @cached_property
    def _cached(self) -> Callable[[bytes], list[int]]:
        return lru_cache(maxsize=1 << 16)(self._checked)

    def _checked(self, text: bytes, seed: int | None = None) -> list[int]:
        ids: list[int] = self.encode(text.decode(errors="replace"), continuation=True, seed=seed).tolist()
        if b"".join([self.pieces.get(index, b"") for index in ids]) != text:
            raise Rejection("tree_not_rebuilt", f"the BPE tokenizer changes a leaf of {len(text)} bytes")
        return ids
