"""WordPiece, word by word. Code repeats its words, so the reference is asked for each only once."""

import re
import string
import struct
from itertools import starmap

import numpy as np

from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Offsets
from fimbeam.transforms.tokenizers.bpe.definition import Definition, steps
from fimbeam.transforms.tokenizers.bpe.reference import Reference

_SPACES = " \t\n\r"
_SIGNS = re.escape(string.punctuation)
# BERT ends a word at these, whatever lies around them. It may end one at more, which the reference then finds.
_WORD = re.compile(f"(?:[^{_SPACES}{_SIGNS}]+|[{_SIGNS}])[{_SPACES}]*|[{_SPACES}]+")
_MOST_WORDS = 500_000
_LONGEST_KEPT = 100
_NO_TOKEN = -1
_PAIR = struct.Struct("ii")


class Words(dict[str, bytes]):
    """For each word with the spaces after it: the id of each token and its bytes of text, as pairs of int32."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference

    def encode_with_ends(self, text: str) -> tuple[Ids, Offsets]:
        pairs = np.frombuffer(b"".join(map(self.__getitem__, _WORD.findall(text))), np.int32)
        ids, lengths = pairs[::2], pairs[1::2]
        is_token, ends = ids != _NO_TOKEN, lengths.cumsum(dtype=np.int64)
        # Text that gave no token counts with the token before it.
        starts = (ends - lengths)[is_token]
        return ids[is_token], np.concatenate([starts[1:], ends[-1:]])[: len(starts)]

    def __missing__(self, word: str) -> bytes:
        bare = word.rstrip(_SPACES)
        if bare != word:
            pairs = self[bare] + _PAIR.pack(_NO_TOKEN, len(word) - len(bare))
        else:
            tokens = self._reference.encode_with_lengths(word) or [(_NO_TOKEN, len(word.encode()))]
            pairs = b"".join(starmap(_PAIR.pack, tokens))
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_KEPT:
            self[word] = pairs
        return pairs


def splits_as_bert(definition: Definition) -> bool:
    kinds = [step["type"] for step in (*steps(definition.normalizer), *steps(definition.pre_tokenizer))]
    return kinds == ["BertNormalizer", "BertPreTokenizer"] and not definition.added_tokens
