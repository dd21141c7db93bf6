"""From a group's files to examples: draws holes, finds their snippets, and has the editor make the prompts."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import CONTEXT, Example, Ids, Piece
from fimbeam.transforms.objectives.completion.cursors import Query
from fimbeam.transforms.objectives.completion.editors.base import Editor, Window
from fimbeam.transforms.objectives.completion.holes import Hole, Holes
from fimbeam.transforms.objectives.completion.library import Library, Offer
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text_form import about

_BATCH_HOLES = 256
_FRAME_TOKENS = 64
"""More than the sentinels and headings of a prompt without snippets take."""
_SHRINKING = 0.8


class Draft(NamedTuple):
    """A hole that has no context yet."""

    file: int
    number: int
    hole: Hole
    middle: Ids
    window: Window
    room: int
    has_context: bool


class Made(NamedTuple):
    example: Example
    draft: Draft
    snippets: list[Snippet]
    needed: set[bytes]


class Maker:
    def __init__(self, editor: Editor, spec: ExampleSpec, middle_end: int) -> None:
        self._editor = editor
        self._spec = spec
        self._middle_end = middle_end
        self.middle_tokens = min(spec.completion.middle_tokens, spec.examples.sequence_length // 2)
        self.room = spec.examples.sequence_length - self.middle_tokens - 1
        """For a prompt. It does not depend on the middle, whose length a prompt must not give away."""

    def examples(self, library: Library, holes: Mapping[int, int], makes_up: bool = True) -> Iterator[Made]:
        """So many for each file. With `makes_up`, what one file cannot give, the next is asked for."""
        drafts, sources = self._drafts(library, holes, makes_up), library.sources
        while batch := list(islice(drafts, _BATCH_HOLES)):
            queries = [Query(it.file, it.hole, _shown(sources[it.file], it.hole, it.window)) for it in batch]
            made = (
                self._made(sources[it.file], it, offer)
                for it, offer in zip(batch, library.offers(queries), strict=True)
            )
            yield from filter(None, made)

    def _drafts(self, library: Library, holes: Mapping[int, int], makes_up: bool) -> Iterator[Draft]:
        owed = 0
        for file, count in holes.items():
            owed = count + (owed if makes_up else 0)
            for draft in islice(self._drafts_of(library.sources[file], file), owed):
                owed -= 1
                yield draft

    def _drafts_of(self, source: Source, file: int) -> Iterator[Draft]:
        """In random order, until the file has no more."""
        settings, draws = self._spec.completion, Draws(self._spec.seed, "holes", source.id)
        holes, number = Holes(source, settings, self.middle_tokens, draws), 0
        while fitting := next(filter(None, (self._fitting(source, hole) for hole in holes.choices())), None):
            yield Draft(file, number, *fitting, draws.chance(settings.context_rate))
            number += 1

    def _fitting(self, source: Source, drawn: Hole) -> tuple[Hole, Ids, Window, int] | None:
        """None if the editor would not ask for it, or if it does not fit a row."""
        if not (hole := self._editor.asked(drawn, source.lines)):
            return None
        try:
            middle = self._editor.tokenizer.encode(source.data[hole.start : hole.end].decode(), continuation=True)
            window = self._window(source, hole) if len(middle) <= self.middle_tokens else None
        except Rejection:
            return None
        return window and (hole, middle, *window)

    def _window(self, source: Source, hole: Hole) -> tuple[Window, int] | None:
        """With the room that it was made for, which is lowered until the prompt fits. It must show the typed line."""
        editor, document, room = self._editor, source.document, self.room
        sides, typed = hole.sides(source.data), source.typed(hole.line, hole.start).decode()
        while room and (window := editor.window(*sides, room)).prefix.endswith(typed):
            # No token is shorter than a byte, which spares most prompts a trial.
            is_short = len("".join([document.path, *window]).encode()) + _FRAME_TOKENS <= self.room
            if is_short or len(editor.prompt([], document, window, room)) <= self.room:
                return window, room
            room = int(min(room, editor.usual_room) * _SHRINKING)
        return None

    def _made(self, source: Source, draft: Draft, offer: Offer) -> Made | None:
        """A prompt that is too long for the row loses its worst snippets."""
        editor, request = self._editor, (source.document, draft.window, draft.room)
        try:
            chosen = editor.chosen(offer.snippets, *request) if draft.has_context else []
            while len(prompt := editor.prompt(snippets := editor.sent(chosen), *request)) > self.room:
                chosen.pop()
        except Rejection:
            return None
        return Made(self._example(source, draft, snippets, prompt), draft, snippets, offer.needed)

    def _example(self, source: Source, draft: Draft, snippets: list[Snippet], prompt: Ids) -> Example:
        _, number, hole, middle, window, *_ = draft
        ids = np.concatenate([prompt, middle, self._editor.ids(self._middle_end)])
        start, end = _shown(source, hole, window)
        pieces = [Piece(it.source.id, it.start, it.end, 0, CONTEXT) for it in snippets]
        pieces.append(Piece(source.id, start, end, number, self._editor.layout, hole.kind, hole.start, hole.end))
        extras = {
            "prompt_lengths": [len(prompt)],
            "cursors": [hole.cursor],
            "untyped_starts": [hole.untyped[0]],
            "untyped_ends": [hole.untyped[1]],
            "prefix_lines": [window.prefix.count("\n") + 1],
        }
        return Example(ids, pieces, 0, extras, about=partial(_about, source, draft, snippets))


def _about(source: Source, draft: Draft, snippets: list[Snippet]) -> dict[str, Any]:
    context = [{"path": snippet.path, "text": snippet.text} for snippet in snippets]
    return {**draft.window._asdict(), "context": context, **about(source.document), "kind": draft.hole.kind}


def _shown(source: Source, hole: Hole, window: Window) -> tuple[int, int]:
    """The stretch of the file that the window spans."""
    end = hole.end + len(window.suffix.encode())
    gap_start, gap_end = hole.untyped
    end += gap_end - gap_start if end > gap_start else 0
    return max(hole.start - len(window.prefix.encode()), 0), min(end, len(source.data))
