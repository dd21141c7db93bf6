"""Lays files out in a template, as many to an example as fit.

Each file is a stretch of ids that is encoded on its own, heading and all, so lengths add up exactly.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import CONTEXT, LEADING, Example, Ids, Piece
from fimbeam.transforms.objectives.fim import Fim
from fimbeam.transforms.objectives.repos.templates import Heading, Template, no_heading
from fimbeam.transforms.objectives.text import Text, join
from fimbeam.transforms.tokenizers.base import Offsets
from fimbeam.transforms.tokenizers.layouts import LAYOUTS

_RESERVED = 16
"""Tokens that names never take: the control tokens and one character."""
_LONGEST_NAME = 4096
_WIDEST_GAP = 1 / 8
"""Of a row. Rather than leave so much empty, the next file is cut: few examples are short enough to fill such gaps."""


class Unfit(Rejection):
    def __init__(self, name: str, start: int, limit: int) -> None:
        super().__init__("too_long", f"the text at offset {start} does not fit {limit} tokens however it is cut")
        self.document_id = name


class Stretch(NamedTuple):
    piece: Piece
    ids: Ids
    headed: bool
    finished: bool
    """It ends in a middle or at its file's end. Anything else must be last, and with nothing to say stop."""
    middle: int = 0
    first: "Stretch | None" = None
    """The same with a leading space, for when it opens a prefix that holds several files."""

    @property
    def size(self) -> int:
        """The room that it takes, whether or not it comes first."""
        return max(len(self.ids), self.first.size if self.first else 0)


@dataclass
class Draft:
    """An example in the making."""

    opening: Ids
    heading: Heading
    rearranges: bool
    room: int
    last: Text
    stretches: list[Stretch] = field(default_factory=list)


class Composer:
    def __init__(self, fim: Fim, template: Template) -> None:
        self.fim = fim
        self.template = template
        settings = fim.spec.repo
        published = template.fim_share if settings.mode == "repository" else 1
        self.fim_share = published if settings.fim_share == "preset" else settings.fim_share
        self.metadata_rate = template.metadata_rate if settings.metadata_rate == "preset" else settings.metadata_rate
        separator = [fim.tokenizer.role(template.separator_role)] if template.separator else []
        self.before, self.after = (separator, []) if template.separator == "before" else ([], separator)
        self._holds_everything = template.prefix_holds == "everything"
        self._name_tokens = (fim.limit - _RESERVED) // 3

    def together(self, texts: Iterable[Text]) -> Iterator[Example]:
        """The files in their order."""
        draft = None
        for text in texts:
            if not (draft and self._append(draft, text)):
                if draft:
                    yield self._example(draft)
                draft = self._begin(text, 0, 0)
            while (piece := draft.stretches[-1].piece).byte_end < text.length:
                yield self._example(draft)
                draft = self._begin(text, piece.byte_end, piece.chunk + 1)
        if draft:
            yield self._example(draft)

    def after_imports(self, text: Text, imported: Sequence[tuple[int, Text]]) -> Iterator[Example]:
        """Each chunk, after those imported files that fit whole. They are tried in turn, and stand by their places."""
        start = chunk = 0
        while start < text.length:
            draft, chosen = self._begin(text, start, chunk), {}
            for place, other in imported:
                if other.cut(0, draft.room) == other.length:
                    stretch = self._plain(draft, other, other.piece(0, other.length, 0, CONTEXT), last=False)
                    if stretch.size <= draft.room:
                        chosen[place] = stretch
                        draft.room -= stretch.size
            start, chunk = draft.stretches[0].piece.byte_end, chunk + 1
            draft.stretches[:0] = map(chosen.__getitem__, sorted(chosen))
            yield self._example(draft)

    def _begin(self, text: Text, start: int, chunk: int) -> Draft:
        fim, draws = self.fim, text.draws("repo", chunk)
        rearranges = draws.chance(self.fim_share)
        fields, heading = self.template.names(text.document, draws, self.metadata_rate)
        runs = ([[fim.tokenizer.role(role)], self._encode(value[:_LONGEST_NAME])] for role, value in fields)
        opening = join([], *(part for run in runs for part in run))
        if len(opening) > self._name_tokens or any(len(value) > _LONGEST_NAME for _, value in fields):
            opening, heading = join([]), no_heading
        draft = Draft(opening, heading, rearranges, fim.limit - len(fim.start) - len(opening) - (not self.after), text)
        if not (stretch := self._fitted(draft, text, start, chunk, draft.room)):
            raise Unfit(text.id, start, fim.limit)
        draft.stretches, draft.room = [stretch], draft.room - stretch.size
        return draft

    def _append(self, draft: Draft, text: Text) -> bool:
        """Adds the file, or its first chunk if that is worth a cut. False if it should begin a new example."""
        if not (self.template.joins_files and text.document.repo):
            return False
        last = followed = draft.stretches[-1]
        if self.template.rearranges == "last":
            followed = self._plain(draft, draft.last, Piece(*last.piece[:4], LEADING), last=False)
        room = draft.room + last.size - followed.size
        may_cut = room >= self.fim.limit * _WIDEST_GAP
        if not may_cut and text.cut(0, room) < text.length:
            return False
        stretch = self._fitted(draft, text, 0, 0, room)
        if not stretch or (not may_cut and stretch.piece.byte_end < text.length):
            return False
        draft.stretches[-1:] = followed, stretch
        draft.room, draft.last = room - stretch.size, text
        return True

    def _fitted(self, draft: Draft, text: Text, start: int, chunk: int, room: int) -> Stretch | None:
        """The longest stretch from `start` that fits, as an example's last. Cuts add tokens, so it may take tries."""
        layout = self.fim.layout(text, chunk) if draft.rearranges else ""
        heading = self._encode(self._heading(draft, text))
        framing = len(self.before + self.after) + len(heading) + len(LAYOUTS.get(layout, ()))
        tokens = max(1, room - framing)
        while True:
            end = text.cut(start, tokens)
            if layout:
                stretch = self._rearranged(draft, text, self.fim.spanned(text, start, end, chunk, layout))
            else:
                stretch = self._plain(draft, text, text.piece(start, end, chunk), last=True)
            if (excess := stretch.size - room) <= 0:
                return stretch
            if tokens <= 1:
                return None
            tokens = max(1, min(tokens, end - start) - excess)

    def _plain(self, draft: Draft, text: Text, piece: Piece, last: bool) -> Stretch:
        heading, finished = self._heading(draft, text), piece.byte_end == text.length

        def behind(space: str) -> Stretch:
            whole, _ = text.framed(piece, space + heading, "" if last else self.template.between)
            ids = join(self.before, whole.encode(1, whole.length), self.after if finished else [])
            return Stretch(piece, ids, bool(heading), finished)

        space = "" if last else self.fim.tokenizer.prefix_space
        return behind("")._replace(first=behind(space) if space and self._holds_everything else None)

    def _rearranged(self, draft: Draft, text: Text, piece: Piece) -> Stretch:
        heading = self._heading(draft, text)
        outside, inside = (heading, "") if self.template.prefix_holds == "code" else ("", heading)

        def behind(space: str) -> Stretch:
            ids, learnt = self.fim.laid_out(*text.framed(piece, space + inside))
            ids = join(self.before, self._encode(outside), ids, self.after)
            return Stretch(piece, ids, bool(heading), True, learnt)

        space = self.fim.space(piece, inside)
        return behind("")._replace(first=behind(space)) if space and self._holds_everything else behind(space)

    def _example(self, draft: Draft) -> Example:
        rearranged = draft.stretches[-1].piece.layout in LAYOUTS
        if rearranged and not len(draft.opening) and (first := draft.stretches[0].first):
            draft.stretches[0] = first
        fim, (*earlier, last) = self.fim, draft.stretches
        # The start of the last stretch that stands before all else: its sentinels, as far as its prefix.
        outer = prefix_start(fim, last.ids, last.piece) if self._holds_everything else 0
        head = join(fim.start, last.ids[:outer], draft.opening)
        ending = [fim.middle_end if rearranged else fim.end] if last.finished and not self.after else []
        runs = [head, *(stretch.ids for stretch in earlier), last.ids[outer:]]
        bounds = np.cumsum(list(map(len, runs)))
        ids, pieces = join(*runs, ending), [stretch.piece for stretch in draft.stretches]
        # A file that is alone begins with its suffix, if that comes first, and the opening then stands inside it.
        offsets = np.array([len(fim.start)]) if outer > 1 and not earlier else bounds[:-1]
        extras = {"piece_offsets": offsets, "piece_headings": [int(stretch.headed) for stretch in draft.stretches]}
        if fim.settings.completion_mask:
            extras["completion_mask"] = self._mask(draft.stretches, bounds, len(ids))
        return Example(ids, pieces, draft.last.epoch, extras)

    def _mask(self, stretches: list[Stretch], bounds: Offsets, length: int) -> NDArray[np.int8]:
        """Each middle with the token that ends it; where there is none, all but the context."""
        mask = np.zeros(length, np.int8)
        for stretch, end in zip(stretches, bounds[1:] - len(self.after), strict=True):
            if stretch.piece.layout in LAYOUTS:
                mask[end - stretch.middle : end + 1] = 1
        if not mask.any():
            mask[bounds[-2] if stretches[0].piece.layout == CONTEXT else 0 :] = 1
        return mask

    def _heading(self, draft: Draft, text: Text) -> str:
        """With its line end. A name that would crowd out the code is left out."""
        line = draft.heading(text.document)
        fits = 0 < len(line) <= _LONGEST_NAME and len(self._encode(line)) <= self._name_tokens
        return f"{line}\n" if fits else ""

    def _encode(self, name: str) -> Ids:
        return self.fim.tokenizer.encode(name, continuation=True) if name else join([])


def prefix_start(fim: Fim, ids: Ids, piece: Piece) -> int:
    """Where the prefix begins in a rearranged piece's ids; 0 for any other piece."""
    roles = [role for role, parts in LAYOUTS.get(piece.layout, {}).items() if "prefix" in parts]
    return int(np.argmax(ids == fim.tokenizer.role(roles[0]))) + 1 if roles else 0
