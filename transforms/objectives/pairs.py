"""Description to code: the input is the description and the labels are the code, each between start and end tokens."""

import inspect
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.dataset.rows import LABEL_COLUMNS
from fimbeam.transforms.objectives.base import Malformed, Objective, Segment
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, join
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.tokenizers.base import Tokenizer

_STRING = re.compile(r"""(?:@doc |[rRuU])?("{3}|'{3}|"|')(.*)\1""", re.DOTALL)
_MARKER = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//+!?|<#|#+|--+(?:\[\[)?|=begin|=end) ?", re.MULTILINE)


class Function(NamedTuple):
    description: str
    code: str
    span: tuple[int, int]
    doc_span: tuple[int, int]


class Pairs(Objective):
    packs = False
    loses = "of a whole file, all but its documented functions; their indentation, and their doc comments' markers"
    has_text_form = True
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
        functions = list(_documented_functions(text.data, text.outline))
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

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"pair": [""]}

    def sides(self, example: Example) -> dict[str, Ids]:
        return {"prompt": example.input_ids[1:-1], "completion": self.restore(example)[0]}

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


def _documented_functions(data: bytes, outline: Outline) -> Iterator[Function]:
    """Taken from a file by its outline: the description, and the code without it."""
    for start, end, body_start, body_end, doc_start, doc_end in outline.functions.tolist():
        if doc_end == 0 or body_start >= body_end:
            continue
        code = data[start:end]
        if doc_start >= start:
            rest = data[doc_end:end]
            before, newline, indent = data[start:doc_start].rpartition(b"\n")
            # A docstring on lines of its own takes them with it.
            own_lines = newline and not indent.strip() and rest.lstrip(b" \t").startswith(b"\n")
            code = before + rest.lstrip(b" \t") if own_lines else data[start:doc_start] + rest.lstrip(b"; \t")
        lead = data[data.rfind(b"\n", 0, start) + 1 : start]
        indent = lead[: len(lead) - len(lead.lstrip())]
        if description := _prose(data[doc_start:doc_end].decode().strip()):
            text = textwrap.dedent((indent + code).decode()).lstrip(" \t") + "\n"
            yield Function(description, text, (start, end), (doc_start, doc_end))


def _prose(comment: str) -> str:
    if literal := _STRING.fullmatch(comment):
        return inspect.cleandoc(literal[2]).strip()
    return _MARKER.sub("", comment.removesuffix("*/").removesuffix("]]").removesuffix("#>")).strip()
