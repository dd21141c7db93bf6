"""Description to code: the input is the description and the labels are the code, each between start and end tokens."""

from collections.abc import Iterator

import numpy as np

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.dataset.rows import LABEL_COLUMNS
from fimbeam.transforms.objectives.base import Malformed, Objective, Segment
from fimbeam.transforms.objectives.documented import Function, documented_functions
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, join
from fimbeam.transforms.tokenizers.base import Tokenizer


class Pairs(Objective):
    packs = False
    loses = "of a whole file, all but its documented functions; their indentation, and their doc comments' markers"
    own_columns = LABEL_COLUMNS

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.end = tokenizer.role("end")
        self.start = tokenizer.roles.get("start", self.end)

    def examples(self, text: Text) -> Iterator[Example]:
        document = text.document
        if document.description.strip():
            yield self._pair(text, Function(document.description, document.text, (0, len(text.data)), (0, 0)), 0)
            return
        functions = list(documented_functions(text.data, text.outline))
        if not functions:
            parsed = "no documented function" if document.outline else "was not parsed"
            raise Rejection("no_pairs", f"it has no description, and {parsed}")
        for number, function in enumerate(functions):
            try:
                yield self._pair(text, function, number)
            except Rejection as rejection:
                line = text.data.count(b"\n", 0, function.span[0]) + 1
                text.skipped.append(Rejection(rejection.reason, f"the function at line {line}: {rejection.detail}"))

    def restore(self, example: Example) -> list[Ids]:
        labels = np.asarray(example.extras["labels"], np.int32)
        if any(ids[0] != self.start or ids[-1] != self.end for ids in (example.input_ids, labels)):
            raise Malformed("its description or its code is not framed")
        return [labels[1:-1]]

    def texts(self, example: Example) -> list[str]:
        return [self.tokenizer.decode(self.restore(example)[0].tolist())]

    def segments(self, example: Example) -> list[Segment]:
        start, end = self.spell(join([self.start])), self.spell(join([self.end]))
        description = Segment("text", self.tokenizer.decode_prose(example.input_ids[1:-1].tolist()))
        return [*start, description, *end, *start, Segment("middle", self.texts(example)[0]), *end]

    def _pair(self, text: Text, function: Function, number: int) -> Example:
        settings, seed = self.spec.pairs, text.draws("dropout", number).bits() >> 1
        source = self.tokenizer.encode_prose(function.description)
        source = self._framed(source, "description", min(settings.source_length, self.limit))
        target = self.tokenizer.encode(function.code, language=text.document.language, seed=seed)
        target = self._framed(target, "code", settings.target_length)
        piece = Piece(text.id, *function.span, number, "pair", "", *function.doc_span)
        return Example(source, [piece], text.epoch, {"labels": target, "label_lengths": [len(target)]})

    def _framed(self, ids: Ids, side: str, limit: int) -> Ids:
        if len(ids) + 2 > limit:
            raise Rejection("pair_too_long", f"its {side} has {len(ids) + 2:,} tokens, and the limit is {limit:,}")
        return join([self.start], ids, [self.end])
