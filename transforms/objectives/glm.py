"""GLM's blank infilling. Part A is the text with a mask for each span, and Part B the spans in shuffled order."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.base import Malformed, Objective, Segment
from fimbeam.transforms.objectives.masking import partition, some_units
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, chunked, join
from fimbeam.transforms.tokenizers.base import Tokenizer

Spans = Sequence[tuple[int, int]]
_POISSON = np.cumsum([3**length / math.factorial(length) for length in range(1, 40)])
"""Blank lengths follow Poisson(3), kept within 1 to 39."""
_MEAN_SPAN = {"blanks": 3, "lines": 8, "generation": math.inf}
"""Each span adds two tokens, so these say about how much room to leave."""


class Glm(Objective):
    packs = False
    has_middles = False
    own_columns = (
        Column("targets", "int32", "token"),
        Column("loss_mask", "int8", "token"),
        Column("position_ids", "int32", "token"),
        Column("block_position_ids", "int32", "token"),
        Column("separators", "int32", "example"),
    )
    spellings: ClassVar = {
        "end": "<|endoftext|>",
        "sop": "<|startofpiece|>",
        "eop": "<|endofpiece|>",
        "cls": "[CLS]",
        "mask": "[MASK]",
    }

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.settings = spec.glm
        self.cls, self.end, self.sop, self.eop, mask = map(tokenizer.role, ("cls", "end", "sop", "eop", "mask"))
        roles = tokenizer.roles
        self.masks = {"blanks": mask, "lines": roles.get("smask", mask), "generation": roles.get("gmask", mask)}

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if spec.glm.mode_weights.get("lines") and not family.cuts_text:
            raise RequestError(
                f"The {family.family} family does not know where lines end. Use --set glm.modes=blanks=1,generation=1."
            )

    def examples(self, text: Text) -> Iterator[Example]:
        def room(chunk: int) -> int:
            return int((self.limit - 4) / (1 + 2 * self.settings.rate / _MEAN_SPAN[self._mode(text, chunk)]))

        return chunked(text, self.limit, room, lambda *place: self._make(text, *place))

    def lay_out(self, sample: Ids, spans: Spans, mask: int, tail: bool = False) -> tuple[Ids, dict[str, Any]]:
        """The input and the other columns, with Part B in the order of `spans`. A tail has no end-of-piece."""
        kept, first = np.ones(len(sample), bool), sample.copy()
        for start, end in spans:
            kept[start + 1 : end] = False
            first[start] = mask
        first, positions = first[kept], np.cumsum(kept) - 1
        inputs = [join([self.sop], sample[start : end - tail]) for start, end in spans]
        targets = [join(sample[start:end], [] if tail else [self.eop]) for start, end in spans]
        lengths = list(map(len, inputs))
        return join(first, *inputs), {
            "targets": join(first, *targets),
            "loss_mask": np.repeat(np.array([0, 1], np.int8), [len(first), sum(lengths)]),
            "position_ids": join(range(len(first)), np.repeat(positions[[start for start, _ in spans]], lengths)),
            "block_position_ids": join(np.zeros(len(first)), *(range(1, length + 1) for length in lengths)),
            "separators": [len(first)],
        }

    def restore(self, example: Example) -> list[Ids]:
        (separator,) = example.extras["separators"]
        targets, positions, blocks = (
            np.asarray(example.extras[name]) for name in ("targets", "position_ids", "block_position_ids")
        )
        starts = np.flatnonzero(blocks == 1)
        masks = np.flatnonzero(np.isin(targets[:separator], list(self.masks.values())))
        opened = (example.input_ids[starts] == self.sop).all()
        if targets[0] != self.cls or sorted(positions[starts]) != masks.tolist() or not opened:
            raise Malformed("its masks and its spans do not pair up")
        parts = np.split(targets[:separator], range(1, separator))
        for start, span in zip(starts, np.split(targets, starts)[1:], strict=True):
            parts[positions[start]] = span[:-1] if span[-1] == self.eop else span
        ids = join(*parts)[1:]
        return [ids[:-1] if len(ids) and ids[-1] == self.end else ids]

    def segments(self, example: Example) -> list[Segment]:
        first, second = np.split(example.input_ids, example.extras["separators"])
        return self.spell(first) + self.spell(second, "middle")

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"glm": [mode for mode, weight in self.settings.mode_weights.items() if weight]}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        inputs, (separator,) = example.input_ids, example.extras["separators"]
        places = np.arange(len(inputs))
        in_b = places >= separator
        opening = np.maximum.accumulate(np.where(inputs == self.sop, places, 0))
        shifted = np.where(np.roll(inputs, -1) == self.sop, self.eop, np.roll(inputs, -1))
        expected = {
            "loss_mask": in_b,
            "position_ids": np.where(in_b, example.extras["position_ids"][opening], places),
            "block_position_ids": np.where(in_b, places - opening + 1, 0),
            # The last target is in no input.
            "targets": np.where(in_b, join(shifted[:-1], example.extras["targets"][-1:]), inputs),
        }
        for name, values in expected.items():
            if not np.array_equal(example.extras[name], values):
                raise Malformed(f"its {name} do not fit its input")

    def masked_tokens(self, example: Example) -> int:
        targets = example.extras["targets"][example.extras["separators"][0] :]
        return int(np.sum(~np.isin(targets, [self.eop, self.end])))

    def _mode(self, text: Text, chunk: int) -> str:
        return text.draws("mode", chunk).weighted(self.settings.mode_weights)

    def _make(self, text: Text, start: int, end: int, chunk: int) -> Example:
        mode, draws = self._mode(text, chunk), text.draws("blanks", chunk)
        ids, ends = text.encode_with_ends(start, end) if mode == "lines" else (text.encode(start, end), None)
        sample = join([self.cls], ids, [self.end] if end == text.length else [])
        budget, tail = max(1, round(len(ids) * self.settings.rate)), False
        if not len(ids):
            spans: Spans = []
        elif ends is not None:
            line_starts = np.flatnonzero(np.frombuffer(text.data[start:end], np.uint8) == 10) + start + 1
            spans = _lines(line_starts.searchsorted(ends), budget, draws)
        elif mode == "blanks":
            spans = _blanks(len(ids), budget, draws)
        else:
            least = max(1, round(len(ids) * self.settings.least_generated))
            length = least + draws.below(len(ids) - least + 1)
            first = draws.below(len(ids) - length + 1)
            tail = draws.chance(self.settings.tail_rate)
            spans = [(len(ids) - length, len(sample) - 1) if tail else (first, first + length)]
        # The sample has [CLS] in front.
        shuffled = [(spans[index][0] + 1, spans[index][1] + 1) for index in draws.permutation(len(spans))]
        inputs, extras = self.lay_out(sample, shuffled, self.masks[mode], tail)
        masked = sum(min(last, len(ids)) - first for first, last in spans)
        return Example(inputs, [text.piece(start, end, chunk, "glm", mode)], text.epoch, extras, (masked, len(ids)))


def _blanks(tokens: int, budget: int, draws: Draws) -> Spans:
    """Short spans that sum to the budget, with a kept token between any two."""
    lengths = _POISSON.searchsorted(draws.uniforms(budget) * _POISSON[-1], "right") + 1
    sums = np.minimum(np.cumsum(lengths), budget)
    sums = sums[: min(int(sums.searchsorted(budget)), tokens - budget) + 1]
    # The first gap and the last may be empty, so each is drawn one token longer.
    gaps = partition(tokens - int(sums[-1]) + 2, len(sums) + 1, draws)
    ends = np.cumsum(gaps[:-1]) - 1 + sums
    return list(zip((ends - np.diff(sums, prepend=0)).tolist(), ends.tolist(), strict=True))


def _lines(line_of_token: Any, budget: int, draws: Draws) -> Spans:
    _, starts, lengths = np.unique(line_of_token, return_index=True, return_counts=True)
    chosen = some_units(lengths, budget, draws)
    return list(zip(starts[chosen].tolist(), (starts + lengths)[chosen].tolist(), strict=True))
