"""T5's span corruption: each masked span becomes a sentinel in the input, and follows that sentinel in the labels."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from itertools import count, takewhile

import numpy as np

from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.rows import LABEL_COLUMNS
from fimbeam.transforms.objectives.base import Malformed, Objective, Segment
from fimbeam.transforms.objectives.masking import partition
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, chunked, join
from fimbeam.transforms.tokenizers.base import Tokenizer

_USUAL_SENTINELS = 100


class SpanCorruption(Objective):
    packs = False
    has_middles = False
    own_columns = LABEL_COLUMNS

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.settings = spec.span_corruption
        self.end = tokenizer.role("end")
        roles = takewhile(tokenizer.roles.__contains__, (f"sentinel_{number}" for number in count()))
        self.sentinels = [tokenizer.roles[role] for role in roles]
        if self.settings.sentinel_order != "numbered":
            self.sentinels.sort(reverse=self.settings.sentinel_order == "descending")
        self.room = bisect_right(range(2 * self.limit), False, key=self._overflows) - 1

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        # Any number of sentinels will do, since chunks are cut to suit them.
        sentinels = range(1 if "sentinel_0" in tokenizer.roles else _USUAL_SENTINELS)
        return {"end": "</s>"} | {f"sentinel_{number}": f"<extra_id_{number}>" for number in sentinels}

    def examples(self, text: Text) -> Iterator[Example]:
        def make(start: int, end: int, chunk: int) -> Example:
            ids = text.encode(start, end)
            masked, spans = self._noise(len(ids))
            spans = min(spans, len(self.sentinels))
            draws = text.draws("corrupt", chunk)
            inputs, labels = [ids], []
            if spans:
                lengths = np.stack([partition(len(ids) - masked, spans, draws), partition(masked, spans, draws)], 1)
                runs = np.split(ids, np.cumsum(lengths)[:-1])
                marks = np.array(self.sentinels[:spans], np.int32)[:, None]
                inputs = [part for pair in zip(runs[::2], marks, strict=True) for part in pair]
                labels = [part for pair in zip(marks, runs[1::2], strict=True) for part in pair]
            target = join(*labels, [self.end])
            extras = {"labels": target, "label_lengths": [len(target)]}
            piece = text.piece(start, end, chunk, "corrupted", "tokens")
            return Example(join(*inputs, [self.end]), [piece], text.epoch, extras, (masked, len(ids)))

        return chunked(text, self.limit, lambda _: self.room, make)

    def restore(self, example: Example) -> list[Ids]:
        inputs, labels = example.input_ids, np.asarray(example.extras["labels"])
        kept, masked = (np.flatnonzero(np.isin(ids, self.sentinels)) for ids in (inputs, labels))
        expected = self.sentinels[: len(kept)]
        if inputs[kept].tolist() != expected or labels[masked].tolist() != expected:
            raise Malformed("the sentinels of its input and its labels do not pair up")
        if inputs[-1] != self.end or labels[-1] != self.end:
            raise Malformed("it lacks an end token")
        first, *texts = np.split(inputs[:-1], kept)
        pairs = zip(np.split(labels[:-1], masked)[1:], texts, strict=True)
        return [join(first, *(run[1:] for pair in pairs for run in pair))]

    def segments(self, example: Example) -> list[Segment]:
        return self.spell(example.input_ids) + self.spell(np.asarray(example.extras["labels"]), "middle")

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"corrupted": ["tokens"]}

    def masked_tokens(self, example: Example) -> int:
        return int(np.sum(~np.isin(example.extras["labels"][:-1], self.sentinels)))

    def _noise(self, length: int) -> tuple[int, int]:
        """The masked tokens and the spans of a chunk. A lone token stays."""
        if length < 2:
            return 0, 0
        masked = min(max(round(length * self.settings.rate), 1), length - 1)
        return masked, min(max(round(masked / self.settings.mean_span), 1), length - masked)

    def _overflows(self, length: int) -> bool:
        masked, spans = self._noise(length)
        return max(length - masked, masked) + spans + 1 > self.limit or spans > len(self.sentinels)
