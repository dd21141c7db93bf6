"""BERT's masked language modelling, over whole words."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.rows import IGNORED, Column
from fimbeam.transforms.objectives.base import Malformed, Objective
from fimbeam.transforms.objectives.masking import some_units
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, chunked, join
from fimbeam.transforms.tokenizers.base import Tokenizer

_MASKED, _RANDOM = 0.8, 0.1
"""The shares of the chosen tokens that become the mask and any other token. The rest stay."""
_IN_WORD = np.array([bytes([byte]).isalnum() or 0x80 <= byte < 0xE0 for byte in range(256)])
"""Letters and digits. The first byte of a longer character begins a word, as each Chinese one does for BERT."""


class Mlm(Objective):
    packs = False
    has_middles = False
    own_columns = (Column("labels", "int32", "token", IGNORED),)
    spellings: ClassVar = {"cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.cls, self.sep, self.mask = map(tokenizer.role, ("cls", "sep", "mask"))
        self.ordinary = np.setdiff1d(list(tokenizer.tokens), list(tokenizer.roles.values()))

    def examples(self, text: Text) -> Iterator[Example]:
        def make(start: int, end: int, chunk: int) -> Example:
            ids, continues = self._words(text, start, end)
            draws = text.draws("mask", chunk)
            lengths = np.diff([0, *(np.flatnonzero(~continues) + 1).tolist(), len(ids)])
            budget = max(1, round(len(ids) * self.spec.mlm.rate))
            chosen = np.repeat(some_units(lengths, budget, draws), lengths)
            fates, others = draws.uniforms(2 * int(chosen.sum())).reshape(2, -1)
            random = self.ordinary[(others * len(self.ordinary)).astype(int)]
            inputs = ids.copy()
            inputs[chosen] = np.select([fates < _MASKED, fates < _MASKED + _RANDOM], [self.mask, random], ids[chosen])
            extras = {"labels": join([IGNORED], np.where(chosen, ids, IGNORED), [IGNORED])}
            piece = text.piece(start, end, chunk, "masked", "words")
            return Example(join([self.cls], inputs, [self.sep]), [piece], text.epoch, extras, (len(fates), len(ids)))

        return chunked(text, self.limit, lambda _: self.limit - 2, make)

    def restore(self, example: Example) -> list[Ids]:
        inputs, labels = example.input_ids, np.asarray(example.extras["labels"])
        framed = [*inputs[[0, -1]], *labels[[0, -1]]] == [self.cls, self.sep, IGNORED, IGNORED]
        if not framed or (labels[inputs == self.mask] == IGNORED).any():
            raise Malformed("it is not framed, or a mask has no label")
        return [join(np.where(labels == IGNORED, inputs, labels)[1:-1])]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"masked": ["words"]}

    def masked_tokens(self, example: Example) -> int:
        return int(np.sum(example.extras["labels"] != IGNORED))

    def _words(self, text: Text, start: int, end: int) -> tuple[Ids, Any]:
        """The ids, and for each but the first whether it continues the word before it."""
        tokenizer = self.tokenizer
        if tokenizer.cuts_text and tokenizer.family != "wordpiece":
            # From the text, since `##` in a code vocabulary is a comment.
            ids, ends = text.encode_with_ends(start, end)
            data, seams = np.frombuffer(text.data + b" ", np.uint8), ends[:-1]
            return ids, _IN_WORD[data[seams]] & (_IN_WORD[data[seams - 1]] | (data[seams] & 0xC0 == 0x80))
        ids = text.encode(start, end)
        tokens = tokenizer.to_tokens(ids.tolist())
        if tokenizer.family == "wordpiece":
            return ids, np.array([token.startswith("##") for token in tokens[1:]], bool)
        return ids, np.array([token.endswith("@@") for token in tokens[:-1]], bool)
