"""Hugging Face's `tokenizers`, which decides what the right ids are. No other module uses its API."""

from collections.abc import Sequence
from operator import sub
from typing import Any

import numpy as np
import tokenizers

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Offsets
from fimbeam.transforms.tokenizers.bpe.definition import Definition

NAME = f"tokenizers {tokenizers.__version__}"
NOT_FAILURES = (KeyboardInterrupt, SystemExit, MemoryError)
"""Whatever else a Rust library raises is its own failure. Its panics are not even `Exception`s."""


class Reference:
    def __init__(self, definition: Definition) -> None:
        try:
            self._tokenizer = tokenizers.Tokenizer.from_buffer(definition.to_json())
        except NOT_FAILURES:
            raise
        except BaseException as error:
            raise RequestError(f"This is not a tokenizer that Hugging Face's tokenizers can load: {error}") from error
        # The library numbers added tokens in order, so leaving out the control tokens moves those after them.
        given = {self._tokenizer.token_to_id(token.content): token.id for token in definition.added_tokens}
        self._moved = {theirs: ours for theirs, ours in given.items() if theirs != ours}

    def encode(self, text: str) -> Ids:
        return self._ids(self._encoding(text))

    def encode_words(self, text: str) -> tuple[Ids, list[int]]:
        """The ids, and for each the number of its word. No merge joins two words."""
        encoding = self._encoding(text)
        return self._ids(encoding), encoding.word_ids

    def encode_with_ends(self, text: str) -> tuple[Ids, Offsets]:
        """Text that gave no token counts with the token before it."""
        encoding = self._encoding(text)
        spans = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        data = np.frombuffer(text.encode(), np.uint8)
        characters = np.append(np.flatnonzero(data & 0xC0 != 0x80), [len(data)] * 2)
        following = spans[1:, 0]
        shared = (following < spans[:-1, 1]) & (characters[following + 1] - characters[following] > 1)
        ends = np.append(characters[following] + shared, len(data))[: len(spans)]
        return self._ids(encoding), np.maximum.accumulate(ends)

    def encode_with_lengths(self, text: str) -> list[tuple[int, int]]:
        """Each id with its bytes of the text, as `encode_with_ends` counts them. It is quicker for a single word."""
        if text.isascii() and not self._moved:
            encoding = self._encoding(text)
            ids, ends = encoding.ids, [*(start for start, _ in encoding.offsets[1:]), len(text)]
        else:
            ids, ends = (values.tolist() for values in self.encode_with_ends(text))
        return list(zip(ids, map(sub, ends, [0, *ends]), strict=False))

    def decode(self, tokens: Sequence[str]) -> str:
        decoder = self._tokenizer.decoder
        return str(decoder.decode(tokens)) if decoder else " ".join(tokens)

    def _encoding(self, text: str) -> Any:
        try:
            return self._tokenizer.encode(text, add_special_tokens=False)
        except NOT_FAILURES:
            raise
        except BaseException as error:
            raise Rejection("tokenizer_failed", f"the tokenizer raised {type(error).__name__}") from error

    def _ids(self, encoding: Any) -> Ids:
        ids = encoding.ids
        return np.array([self._moved.get(index, index) for index in ids] if self._moved else ids, np.int32)


def as_trainers_encode(tokenizer_json: bytes, texts: Sequence[str]) -> list[list[int]]:
    """With a start token if the file asks for one, and with every control token that the text spells."""
    tokenizer = tokenizers.Tokenizer.from_buffer(tokenizer_json)
    return [tokenizer.encode(text).ids for text in texts]


def matching(pattern: str, characters: str) -> list[int]:
    """The positions of the characters that match a pattern for one character."""
    others = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "removed", invert=True)
    return [place for _, span in others.pre_tokenize_str(characters) for place in range(*span)]


def learn(empty: Definition, texts: Sequence[str], controls: Sequence[str], size: int, frequency: int) -> Definition:
    """The definition with a byte-level vocabulary learnt from the texts, in which the control tokens come first."""
    tokenizer = tokenizers.Tokenizer.from_buffer(empty.to_json())
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=frequency,
        special_tokens=list(controls),
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return Definition.parse(tokenizer.to_str())
