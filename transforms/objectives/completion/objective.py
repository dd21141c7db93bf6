"""The completion objective: how a hole becomes an example, and how such an example is read again."""

from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import NamedTuple, get_args

import numpy as np

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import CONTEXT, Example, Ids, Piece
from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.completion.context import Context
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.editors import EDITORS
from fimbeam.transforms.objectives.completion.editors.base import Window
from fimbeam.transforms.objectives.completion.holes import CURSORS, Hole, Holes
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.objectives.masking import IGNORED
from fimbeam.transforms.objectives.settings import ExampleSpec, HoleKind
from fimbeam.transforms.objectives.text import Text, join
from fimbeam.transforms.objectives.text_form import about
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS
from fimbeam.transforms.tokenizers.presets import PRESETS

_REACH = 16_384
"""Bytes on each side of the cursor: more than any editor's prompt holds."""
_SHORTEST_ROW = 128
_SHRINKING = 0.8


class Drawn(NamedTuple):
    example: Example
    hole: Hole
    snippets: list[Snippet]
    middle_tokens: int


class Completion(Causal):
    packs = False
    has_middles = samples = True
    loses = "all but the holes that were drawn, and what their prompts show"
    own_columns = (
        Column("attention_mask", "int8", "token"),
        Column("labels", "int32", "token", IGNORED),
        Column("cursors", "string", "example"),
        Column("untyped_starts", "int32", "example"),
        Column("untyped_ends", "int32", "example"),
        Column("prefix_lines", "int32", "example"),
    )

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.settings = spec.completion
        self.editor = EDITORS[self.settings.editor](tokenizer)
        self.middle_end = tokenizer.roles.get("fim_end", self.end)
        self.middle_tokens = min(self.settings.middle_tokens, self.limit // 2)
        self.room = self.limit - self.middle_tokens - 1
        """For a prompt. It does not depend on the middle, whose length a prompt must not give away."""

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if not family.cuts_text:
            raise RequestError(f"An editor's prompt is text, and the {family.family} family encodes whole files only.")
        if spec.examples.sequence_length < _SHORTEST_ROW:
            raise RequestError(f"An editor's prompt needs a --sequence-length of at least {_SHORTEST_ROW}.")

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        roles = {"end", *LAYOUTS[tokenizer.preset.layout]}
        return {role: token for role, token in PRESETS["stablecode"].spellings.items() if role in roles}

    def warnings(self) -> Iterator[str]:
        name = self.settings.editor
        if self.middle_tokens < self.settings.middle_tokens:
            yield f"A middle takes at most half of a row, so none has over {self.middle_tokens:,} tokens."
        if name != "plain" and self.room < self.editor.usual_room:
            least = self.editor.usual_room + self.settings.middle_tokens + 1
            yield f"The prompts are shorter than those that {name} sends. They need a --sequence-length of {least:,}."
        if name == "llama.cpp" and self.editor.layout == "spm1":
            yield "These prompts put the suffix first. Start llama-server with --spm-infill, or its own will not."

    def examples(self, text: Text) -> Iterator[Example]:
        """Every hole of a file that stands alone."""
        source = Source(text.document, text.id)
        return (drawn.example for drawn in self.drawn(source, Context(Library([source]), 0, [])))

    def drawn(self, source: Source, context: Context) -> Iterator[Drawn]:
        """The file's holes in random order, until it has no more."""
        draws = Draws(self.spec.seed, "holes", source.id)
        holes = Holes(source, self.settings, self.middle_tokens, draws)
        for number in count() if source.weights.any() else ():
            has_context = draws.chance(self.settings.context_rate)
            asked = filter(None, (self.editor.asked(hole, source.lines) for hole in holes.choices()))
            made = (self._made(source, hole, number, context if has_context else None) for hole in asked)
            if not (drawn := next(filter(None, made), None)):
                return
            yield drawn

    def _made(self, source: Source, hole: Hole, number: int, context: Context | None) -> Drawn | None:
        """None if the hole does not fit."""
        try:
            middle = self.tokenizer.encode(source.data[hole.start : hole.end].decode(), continuation=True)
            fitted = self._fitted(source, hole, context) if len(middle) <= self.middle_tokens else None
        except Rejection:
            return None
        if not fitted:
            return None
        prompt, window, snippets = fitted
        ids = join(prompt, middle, [self.middle_end])
        labels = ids.copy()
        labels[: len(prompt)] = IGNORED
        pieces = [Piece(it.source.id, it.start, it.end, 0, CONTEXT) for it in snippets]
        pieces.append(
            Piece(source.id, *_shown(source, hole, window), number, self.editor.layout, hole.kind, hole.start, hole.end)
        )
        extras = {
            "attention_mask": np.ones(len(ids), np.int8),
            "labels": labels,
            "cursors": [hole.cursor],
            "untyped_starts": [hole.untyped[0]],
            "untyped_ends": [hole.untyped[1]],
            "prefix_lines": [window.prefix.count("\n") + 1],
        }
        request = {**window._asdict(), "context": [{"path": it.path, "text": it.text} for it in snippets]}
        example = Example(ids, pieces, 0, extras, about={**request, **about(source.document), "kind": hole.kind})
        return Drawn(example, hole, snippets, len(middle))

    def _fitted(self, source: Source, hole: Hole, context: Context | None) -> tuple[Ids, Window, list[Snippet]] | None:
        """A prompt that is too long for the row is made again with less room."""
        before = source.data[max(hole.start - _REACH, 0) : hole.start].decode(errors="ignore")
        after = hole.after(source.data, _REACH).decode(errors="ignore")
        editor, document, room = self.editor, source.document, self.room
        while room:
            window = editor.window(before, after, room)
            if window.prefix.rpartition("\n")[2] != before.rpartition("\n")[2]:
                return None
            offered = context.snippets(hole, _shown(source, hole, window)) if context else iter(())
            snippets = editor.chosen(offered, document, window, room)
            if len(prompt := editor.prompt(snippets, document, window, room)) <= self.room:
                return prompt, window, snippets
            room = int(min(room, editor.usual_room) * _SHRINKING)
        return None

    def sides(self, example: Example) -> dict[str, Ids]:
        start = int(np.count_nonzero(np.asarray(example.extras["labels"]) == IGNORED))
        return {"prompt": example.input_ids[:start], "completion": example.input_ids[start:-1]}

    def restore(self, example: Example) -> list[Ids]:
        """Only the middle is sure to be in it whole."""
        ids, middle = example.input_ids, self.sides(example)["completion"]
        learnt = join(middle, [self.middle_end])
        if not np.array_equal(example.extras["labels"], join([IGNORED] * (len(ids) - len(learnt)), learnt)):
            raise Malformed("its labels are not its middle and its end token")
        if ids[-1] != self.middle_end:
            raise Malformed("it does not end with the end token")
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
            Segment("suffix", self.tokenizer.decode(suffix.tolist(), continuation=not self.editor.spaces_suffix)),
        ]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {CONTEXT: [""], self.editor.layout: get_args(HoleKind)}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        *snippets, piece = example.pieces
        extras, middle = example.extras, self.restore(example)[0]
        if piece.layout == CONTEXT or any(
            it.layout != CONTEXT or it.document_id == piece.document_id for it in snippets
        ):
            raise Malformed("its pieces are not snippets of other files and then one hole")
        untyped = (extras["untyped_starts"][0], extras["untyped_ends"][0])
        if (
            not piece.byte_start
            <= piece.middle_start
            <= piece.middle_end
            <= min(piece.byte_end, untyped[0])
            <= untyped[1]
        ):
            raise Malformed("its middle is not inside its window, and before its untyped lines")
        if not np.all(extras["attention_mask"] == 1) or extras["cursors"][0] not in (*CURSORS, "end"):
            raise Malformed("its attention_mask or its cursor has a value that no example has")
        if len(middle) > self.middle_tokens:
            raise Malformed(f"its middle has {len(middle):,} tokens, and the limit is {self.middle_tokens:,}")
        size = len(self.texts(example)[0].encode())
        if not self.tokenizer.loses and size != piece.middle_end - piece.middle_start:
            raise Malformed(
                f"its middle has {size:,} bytes, and its range has {piece.middle_end - piece.middle_start:,}"
            )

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


def _shown(source: Source, hole: Hole, window: Window) -> tuple[int, int]:
    """The stretch of the file that the window spans."""
    end = hole.end + len(window.suffix.encode())
    gap_start, gap_end = hole.untyped
    end += gap_end - gap_start if end > gap_start else 0
    return max(hole.start - len(window.prefix.encode()), 0), min(end, len(source.data))
