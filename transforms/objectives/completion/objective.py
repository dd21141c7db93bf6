"""The completion objective: how a hole becomes an example, and how such an example is read again."""

import sys
from collections.abc import Collection, Iterator, Mapping
from typing import get_args

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import CONTEXT, Example, Ids
from fimbeam.transforms.dataset.rows import FROM_PROMPTS, PROMPT_LENGTHS, Column
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.completion.editors import EDITORS
from fimbeam.transforms.objectives.completion.holes import CURSORS
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.maker import Maker
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.fim import needed_by
from fimbeam.transforms.objectives.middles import check_ranges
from fimbeam.transforms.objectives.prompted import check_line_ends, check_room, learnt_answer, prompt_and_answer
from fimbeam.transforms.objectives.settings import ExampleSpec, HoleKind
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS


class Completion(Causal):
    packs = False
    has_middles = samples = True
    loses = "all but the holes that were drawn, and what their prompts show"
    own_columns = (
        *FROM_PROMPTS,
        PROMPT_LENGTHS,
        Column("cursors", "string", "example"),
        Column("untyped_starts", "int32", "example"),
        Column("untyped_ends", "int32", "example"),
        Column("prefix_lines", "int32", "example"),
    )

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        check_line_ends(tokenizer)
        self.settings = spec.completion
        self.editor = EDITORS[self.settings.editor](tokenizer)
        self.middle_end = tokenizer.roles.get("fim_end", self.end)
        self.maker = Maker(self.editor, spec, self.middle_end)

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if not family.cuts_text:
            raise RequestError(f"An editor's prompt is text, and the {family.family} family encodes whole files only.")
        check_room(spec)

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        return needed_by([tokenizer.preset.layout])

    def warnings(self) -> Iterator[str]:
        name = self.settings.editor
        if self.maker.middle_tokens < self.settings.middle_tokens:
            yield f"A middle takes at most half of a row, so none has over {self.maker.middle_tokens:,} tokens."
        if name != "plain" and self.maker.room < self.editor.usual_room:
            least = self.editor.usual_room + self.settings.middle_tokens + 1
            yield f"The prompts are shorter than those that {name} sends. They need a --sequence-length of {least:,}."
        if name == "llama.cpp" and self.editor.layout == "spm1":
            yield "These prompts put the suffix first. Start llama-server with --spm-infill, or its own will not."

    def examples(self, text: Text) -> Iterator[Example]:
        """Every hole of a file that stands alone."""
        library = Library([Source(text.document, text.id)], {0: []})
        return (made.example for made in self.maker.examples(library, {0: sys.maxsize}))

    def sides(self, example: Example) -> dict[str, Ids]:
        return prompt_and_answer(example)

    def restore(self, example: Example) -> list[Ids]:
        """Only the middle is sure to be in it whole."""
        middle = learnt_answer(example, self.middle_end, "middle")
        self._prompt_parts(example)
        return [self.only_text(middle)]

    def texts(self, example: Example) -> list[str]:
        return [self.tokenizer.decode(self.restore(example)[0].tolist(), continuation=True)]

    def segments(self, example: Example) -> list[Segment]:
        """As the editor shows it: the context as it is sent, and then the file with its cursor."""
        head, prefix, suffix = self._prompt_parts(example)
        lines = self.tokenizer.decode(prefix.tolist()).split("\n")
        first = max(len(lines) - int(example.extras["prefix_lines"][0]), 0)
        context = [*self.spell(head, "context"), Segment("context", "".join(f"{line}\n" for line in lines[:first]))]
        return [
            *(segment for segment in context if segment.text),
            Segment("prefix", "\n".join(lines[first:])),
            Segment("cursor", "▮"),
            Segment("middle", self.texts(example)[0]),
            Segment("suffix", self.tokenizer.decode(suffix.tolist(), continuation=not self.editor.spaces_every_part)),
        ]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {CONTEXT: [""], self.editor.layout: get_args(HoleKind)}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        *snippets, piece = example.pieces
        extras, middle = example.extras, self.restore(example)[0]
        are_others = all(it.layout == CONTEXT and it.document_id != piece.document_id for it in snippets)
        if piece.layout == CONTEXT or not are_others:
            raise Malformed("its pieces are not snippets of other files and then one hole")
        check_ranges([piece], [piece])
        if not piece.middle_end <= extras["untyped_starts"][0] <= extras["untyped_ends"][0]:
            raise Malformed("its untyped lines do not follow its middle")
        if not np.all(extras["attention_mask"] == 1) or extras["cursors"][0] not in (*CURSORS, "end"):
            raise Malformed("its attention_mask or its cursor has a value that no example has")
        if len(middle) > self.maker.middle_tokens:
            raise Malformed(f"its middle has {len(middle):,} tokens, and the limit is {self.maker.middle_tokens:,}")
        found, stated = len(self.texts(example)[0].encode()), piece.middle_end - piece.middle_start
        if found != stated and not self.tokenizer.loses:
            raise Malformed(f"its middle has {found:,} bytes, and its range has {stated:,}")

    def _prompt_parts(self, example: Example) -> tuple[Ids, Ids, Ids]:
        """The ids before the first sentinel, those of the prefix with any comments, and those of the suffix."""
        prompt, layout = self.sides(example)["prompt"], LAYOUTS[self.editor.layout]
        sentinels = [self.tokenizer.role(role) for role in layout]
        places = np.flatnonzero(np.isin(prompt, sentinels))
        lost = len(sentinels) - len(places)
        if prompt[places].tolist() != sentinels[max(lost, 0) :] or (lost and not self.editor.cuts_sentinels):
            raise Malformed(f"its control tokens are not those of the {self.editor.layout} layout")
        head, *runs = np.split(prompt, places)
        runs = [run[1:] for run in runs]
        if lost:
            head, runs = head[:0], [*[head[:0]] * (lost - 1), self.after_start(head), *runs]
        parts = {names[0]: run for names, run in zip(layout.values(), runs, strict=True) if names}
        if len(parts.get("middle", ())):
            raise Malformed("text stands between its last sentinel and its middle")
        return head[~np.isin(head, self.start)], self.only_text(parts["prefix"]), self.only_text(parts["suffix"])
