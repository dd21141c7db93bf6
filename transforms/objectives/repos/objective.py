"""The fim and causal objectives where an example holds several files, and how such an example is read again."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import CONTEXT, LEADING, Example, Ids, Piece
from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.fim import Fim
from fimbeam.transforms.objectives.repos.compose import Composer, prefix_start
from fimbeam.transforms.objectives.repos.templates import template_for
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, join
from fimbeam.transforms.tokenizers.base import Offsets, Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS
from fimbeam.transforms.tokenizers.presets import FIM_ROLES

_COLUMNS = (Column("piece_offsets", "int32", "piece"), Column("piece_headings", "int8", "piece"))
"""Where each piece's ids begin in its example, and whether its first line is a heading rather than code."""


class RepoFim(Fim):
    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, _as_fim(spec))
        self.template = template_for(spec, tokenizer.preset)
        if spec.repo.mode == "cross_file" and not self.template.joins_files:
            raise RequestError(
                f"The {self.template.name} template holds one file, so it has no place for imported ones. "
                "Use --set repo.template=deepseek, whose path comments need no control token."
            )
        if not tokenizer.keeps_line_ends:
            raise RequestError("This tokenizer loses line ends, which part a path from its code. Use repo.mode=file.")
        self.composer = Composer(self, self.template)

    @classmethod
    def columns(cls, spec: ExampleSpec) -> tuple[Column, ...]:
        return (*super().columns(_as_fim(spec)), *_COLUMNS)

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if not family.cuts_text:
            raise RequestError(
                f"A repository's template is text around parts of files, and the {family.family} family encodes "
                "whole files only. Use repo.mode=file."
            )

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        return {**super().needs(_as_fim(spec), tokenizer), **template_for(spec, tokenizer.preset).spellings}

    def examples(self, text: Text) -> Iterator[Example]:
        return self.composer.together([text])

    def restore(self, example: Example) -> list[Ids]:
        """A token may span a heading's end and the code's start, so these are the ids of the texts on their own."""
        texts = zip(example.pieces, self.texts(example), strict=True)
        return [self.tokenizer.encode(text, continuation=piece.byte_start > 0) for piece, text in texts]

    def texts(self, example: Example) -> list[str]:
        texts = []
        stretches = zip(example.pieces, self._stretches(example), example.extras["piece_headings"], strict=True)
        for count, (piece, ids, headed) in enumerate(stretches, 1):
            text = self.tokenizer.decode(self._in_order(piece, ids).tolist(), continuation=True)
            between = self.template.between if count < len(example.pieces) else ""
            if not text.endswith(between) or (headed and "\n" not in text):
                raise Malformed("a line end of its template is missing")
            text = text.partition("\n")[2] if headed else text
            # Where the prefix holds the heading, its space has gone with that.
            if not headed or self.template.prefix_holds == "code":
                text = text.removeprefix(self._space_before(example, count - 1))
            texts.append(text.removesuffix(between))
        return texts

    def segments(self, example: Example) -> list[Segment]:
        self.texts(example)
        sentinels = {index for role, index in self.tokenizer.roles.items() if role in FIM_ROLES}
        separators = {*self.composer.before, *self.composer.after}
        turns = ((piece, kinds) for piece in example.pieces for kinds in LAYOUTS.get(piece.layout, {}).values())
        ids = example.input_ids
        places = np.flatnonzero(np.isin(ids, [*sentinels, *separators]))
        segments = []
        for run in filter(len, np.split(ids, places)):
            piece, kinds = next(turns) if run[0] in sentinels else (None, ())
            spelt = self.spell(run, kinds[0] if kinds else "text")
            segments += _with_middle(spelt, piece) if piece and len(kinds) > 1 else spelt
        return segments

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        context = {CONTEXT: [""]} if self.spec.repo.mode == "cross_file" else {}
        return {**super().layouts, LEADING: [""], **context}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        if not np.isin(example.extras["piece_headings"], (0, 1)).all():
            raise Malformed("its piece_headings are not all 0 or 1")
        head = example.input_ids[: example.extras["piece_offsets"][0]]
        if len(head) and not self.composer.before and head[-1] not in self.tokenizer.roles.values():
            raise Malformed("text stands before its first piece")

    def context_end(self, example: Example) -> int:
        return int(example.extras["piece_offsets"][-1]) if example.pieces[0].layout == CONTEXT else 0

    def _space_before(self, example: Example, place: int) -> str:
        """The space that the family put before a piece's code, if that begins a prefix."""
        piece, last = example.pieces[place], example.pieces[-1]
        if not self.tokenizer.prefix_space:
            return ""
        if self.template.prefix_holds != "everything":
            return self.space(piece) if piece.layout in LAYOUTS else ""
        if place or last.layout not in LAYOUTS or len(self._fields(example.input_ids)):
            return ""
        return self.space(last) if len(example.pieces) == 1 else self.tokenizer.prefix_space

    def _fields(self, ids: Ids) -> Offsets:
        """Where the template's own control tokens stand."""
        return np.flatnonzero(np.isin(ids, list(map(self.tokenizer.role, self.template.spellings))))

    def _stretches(self, example: Example) -> list[Ids]:
        """Each piece's ids, without the control tokens that stand between files."""
        ids, last, before, after = example.input_ids, example.pieces[-1], self.composer.before, self.composer.after
        bounds = [*map(int, example.extras["piece_offsets"]), len(ids)]
        if bounds != sorted(bounds) or bounds[0] < len(self.start):
            raise Malformed("its pieces' offsets are out of order")
        around = self.template.prefix_holds == "everything" and last.layout in LAYOUTS
        if around and bounds[0] == len(self.start):
            bounds[0] = self._opening_end(ids, last)
        if around and bounds[0] < prefix_start(self, ids, last):
            raise Malformed("its first piece begins between its sentinels")
        stretches = [ids[start:end] for start, end in pairwise(bounds)]
        head = self.after_start(ids[: bounds[0]])
        if around:
            stretches[-1] = join(head[: prefix_start(self, head, last)], stretches[-1])
        ending = after or [self.middle_end if last.layout in LAYOUTS else self.end]
        stops_early = last.layout not in LAYOUTS and ids[-1:].tolist() != ending
        endings = [after] * (len(stretches) - 1) + [[] if stops_early else ending]
        return [_between(before, stretch, end) for stretch, end in zip(stretches, endings, strict=True)]

    def _opening_end(self, ids: Ids, piece: Piece) -> int:
        """Where the opening stands inside a piece, it follows the prefix's sentinel and ends with a control token."""
        fields = self._fields(ids)
        return int(fields[-1]) + 1 if len(fields) else prefix_start(self, ids, piece)

    def _in_order(self, piece: Piece, ids: Ids) -> Ids:
        if piece.layout not in LAYOUTS:
            return self.only_text(ids)
        first = self.tokenizer.role(next(iter(LAYOUTS[piece.layout])))
        heading = ids.tolist().index(first) if first in ids else 0
        alone = Example(join(self.start, ids[heading:], [self.middle_end]), [piece], 0)
        return join(self.only_text(ids[:heading]), *super().restore(alone))


def _with_middle(segments: list[Segment], piece: Piece) -> list[Segment]:
    """Parts the middle from the prefix that it follows directly. It is the last text."""
    for place in reversed(range(len(segments))):
        if segments[place].kind == "prefix":
            data = segments[place].text.encode()
            cut = max(0, len(data) - (piece.middle_end - piece.middle_start))
            texts = (data[:cut].decode(errors="replace"), data[cut:].decode(errors="replace"))
            return [*segments[:place], *map(Segment, ("prefix", "middle"), texts), *segments[place + 1 :]]
    return segments


def _between(before: list[int], ids: Ids, after: list[int]) -> Ids:
    end = len(ids) - len(after)
    if ids[: len(before)].tolist() != before or ids[end:].tolist() != after:
        raise Malformed("its control tokens are not those of its template")
    return ids[len(before) : end]


def _as_fim(spec: ExampleSpec) -> ExampleSpec:
    """Causal is fill in the middle that never rearranges."""
    if spec.examples.objective == "fim":
        return spec
    return replace(spec, fim=replace(spec.fim, rate=0, spm_rate="preset", completion_mask=False))
