"""Fill in the middle, one file at a time."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.base import Malformed, Segment
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.middles import check_ranges, check_sizes, masked_middles
from fimbeam.transforms.objectives.settings import ExampleSpec, FimSettings
from fimbeam.transforms.objectives.spans import SPANS, choose_span
from fimbeam.transforms.objectives.text import Text, chunked, join
from fimbeam.transforms.syntax.languages import PROSE
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS
from fimbeam.transforms.tokenizers.presets import PRESETS, Preset

_CUT_TOKENS = 3
"""What two cuts usually add. Leaving room for them spares most second tries."""


class Fim(Causal):
    has_middles = True

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.settings = spec.fim
        self.preset = tokenizer.preset
        self.spm_rate = spm_rate(self.settings, self.preset)
        self.middle_end = tokenizer.roles.get("fim_end", self.end)

    @classmethod
    def columns(cls, spec: ExampleSpec) -> tuple[Column, ...]:
        return (Column("completion_mask", "int8", "token"),) if spec.fim.completion_mask else ()

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if spec.fim.rate and not family.cuts_text:
            raise RequestError(
                f"Fill in the middle cuts text, and the {family.family} family encodes whole files only. "
                "Use --objective causal, or another objective."
            )

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        return needed_by(_layouts(spec.fim, tokenizer.preset))

    def examples(self, text: Text) -> Iterator[Example]:
        def room(chunk: int) -> int:
            layout = self.layout(text, chunk)
            return self.limit - len(self.start) - 1 - (len(LAYOUTS[layout]) + _CUT_TOKENS if layout else 0)

        def make(start: int, end: int, chunk: int) -> Example:
            if not (layout := self.layout(text, chunk)):
                example = self.plain(text, start, end, chunk)
                return self.with_mask(example, len(example.input_ids))
            piece = self.spanned(text, start, end, chunk, layout)
            spaced = text.framed(piece, self.space(piece)) if self.tokenizer.prefix_space else (text, piece)
            ids, middle = self.laid_out(*spaced)
            return self.with_mask(Example(join(self.start, ids, [self.middle_end]), [piece], text.epoch), middle + 1)

        return chunked(text, self.limit, room, make)

    def layout(self, text: Text, chunk: int) -> str:
        """The chunk's layout, or nothing if it stays plain."""
        if not self.settings.rate or text.document.language == PROSE:
            return ""
        draws = text.draws("layout", chunk)
        if not draws.chance(self.settings.rate):
            return ""
        return self.preset.spm_layout if draws.chance(self.spm_rate) else "psm"

    def spanned(self, text: Text, start: int, end: int, chunk: int, layout: str) -> Piece:
        """The chunk with its middle chosen."""
        draws = text.draws("span", chunk)
        span = choose_span(draws.weighted(self.settings.span_weights), text, start, end, draws)
        return text.piece(start, end, chunk, layout, *span)

    def space(self, piece: Piece, heading: str = "") -> str:
        """What the family puts before the rearranged piece's prefix, which may begin with a heading."""
        return self.tokenizer.prefix_space if heading or self._prefix_end(piece) > piece.byte_start else ""

    def laid_out(self, text: Text, piece: Piece) -> tuple[Ids, int]:
        """The piece from its first sentinel to its middle, and how many of those ids are the middle."""
        _, start, end, _, layout, kind, first, last = piece
        if kind == "token" and first > 0 and (cut := _cut_between_tokens(text, piece)):
            prefix, middle, suffix = cut
        elif self._joins(layout):
            ids, ends = text.encode_with_ends(start, last)
            prefix, middle = np.split(ids, ends.searchsorted([first], "right"))
            suffix = text.encode(last, end, continuation=True)
        else:
            prefix = text.encode(start, first)
            middle, suffix = text.encode(first, last, continuation=True), text.encode(last, end, continuation=True)
        parts = {"prefix": prefix, "middle": middle, "suffix": suffix}
        runs = [[[self.tokenizer.role(role)], *map(parts.get, names)] for role, names in LAYOUTS[layout].items()]
        return join(*(part for run in runs for part in run)), len(middle)

    def with_mask(self, example: Example, learnt: int) -> Example:
        """The example with a loss on its last `learnt` tokens, if the recipe asks for a mask."""
        if not self.settings.completion_mask:
            return example
        length = len(example.input_ids)
        return replace(example, extras={"completion_mask": (np.arange(length) >= length - learnt).astype(np.int8)})

    def restore(self, example: Example) -> list[Ids]:
        if example.pieces[0].layout == "plain":
            return super().restore(example)
        runs = self._runs(example)
        return [join(*(runs[names] for names in sorted(runs, key=_place) if names))]

    def texts(self, example: Example) -> list[str]:
        ids = self.restore(example)[0]
        return [self.tokenizer.decode(ids.tolist(), continuation=self._continues(example.pieces[0]))]

    def segments(self, example: Example) -> list[Segment]:
        piece = example.pieces[0]
        if piece.layout == "plain":
            return super().segments(example)
        runs, segments = self._runs(example), self.spell(join(self.start))
        for role, names in LAYOUTS[piece.layout].items():
            segments += self.spell(join([self.tokenizer.role(role)]))
            continuation = "prefix" not in names or self._continues(piece)
            data = self.tokenizer.decode(runs[names].tolist(), continuation=continuation).encode()
            cut = piece.middle_start - piece.byte_start if len(names) > 1 else len(data)
            texts = (data[:cut].decode(errors="replace"), data[cut:].decode(errors="replace"))
            segments += map(Segment, names, texts)
        return segments + self.spell(join([self.middle_end]))

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"plain": [""], **dict.fromkeys(_layouts(self.settings, self.preset), SPANS)}

    def check_columns(self, example: Example) -> None:
        super().check_columns(example)
        rearranged = [piece for piece in example.pieces if piece.layout in LAYOUTS]
        check_ranges(example.pieces, rearranged)
        if rearranged and self.exact:
            check_sizes(rearranged, self.segments(example))
        if self.settings.completion_mask and not self._mask_fits(example, rearranged):
            raise Malformed("its completion_mask does not cover what is to be learnt")

    def _mask_fits(self, example: Example, rearranged: list[Piece]) -> bool:
        ids, mask = example.input_ids, example.extras["completion_mask"]
        if not rearranged:
            return np.array_equal(mask, np.arange(len(ids)) >= self.context_end(example))
        middles = masked_middles(ids, mask, self._controls)
        if not self.exact or self.preset.joins_middle:
            return len(middles) == len(rearranged)
        sizes = [len(self.tokenizer.decode(middle, continuation=True).encode()) for middle in middles]
        return sizes == [piece.middle_end - piece.middle_start for piece in rearranged]

    def context_end(self, example: Example) -> int:
        """How many of its first ids are only there to be read."""
        return 0

    def _runs(self, example: Example) -> dict[tuple[str, ...], Ids]:
        """The ids that follow each sentinel, by the parts that they are."""
        name, ids = example.pieces[0].layout, self.after_start(example.input_ids)
        if name not in LAYOUTS:
            raise Malformed(f"its layout {name!r} is unknown")
        sentinels = [self.tokenizer.role(role) for role in LAYOUTS[name]]
        places = np.flatnonzero((ids == np.array(sentinels)[:, None]).any(0))
        if ids[places].tolist() != sentinels or places[0] != 0 or ids[-1] != self.middle_end:
            raise Malformed(f"its control tokens are not those of the {name} layout")
        runs = np.split(ids[:-1], places[1:])
        return {names: self.only_text(run[1:]) for names, run in zip(LAYOUTS[name].values(), runs, strict=True)}

    def _joins(self, layout: str) -> bool:
        return self.preset.joins_middle and ("prefix", "middle") in LAYOUTS[layout].values()

    def _continues(self, piece: Piece) -> bool:
        """Whether the piece's text was encoded without a leading space."""
        if piece.layout == "plain":
            return piece.byte_start > 0
        return not self.space(piece) and (piece.byte_start > 0 or self._prefix_end(piece) == 0)

    def _prefix_end(self, piece: Piece) -> int:
        """Where the text ends that is encoded with the prefix."""
        return piece.middle_end if self._joins(piece.layout) else piece.middle_start


def needed_by(layouts: Collection[str]) -> dict[str, str]:
    """Their sentinels and the end token by role, each with how to spell it if it must be added."""
    used = {"end", *(role for layout in layouts for role in LAYOUTS[layout])}
    return {role: token for role, token in PRESETS["stablecode"].spellings.items() if role in used}


def spm_rate(settings: FimSettings, preset: Preset) -> float:
    """Raises `RequestError` for one that the family or a stated layout rules out."""
    if settings.spm_rate == "preset":
        return preset.spm_rate
    if preset.stated and settings.spm_rate != preset.spm_rate:
        raise RequestError(
            f"tokenizer.layout gives every rearranged example the {preset.layout} layout, "
            f"and fim.spm_rate is {settings.spm_rate:g}. Leave fim.spm_rate unset."
        )
    if settings.spm_rate < 1 and not preset.psm:
        raise RequestError(f"The {preset.name} family always puts the suffix first. Leave fim.spm_rate unset.")
    return settings.spm_rate


def _layouts(settings: FimSettings, preset: Preset) -> list[str]:
    """Those that some examples get."""
    rate = spm_rate(settings, preset)
    return [name for name, share in {"psm": 1 - rate, preset.spm_layout: rate}.items() if share * settings.rate]


def _cut_between_tokens(text: Text, piece: Piece) -> list[Ids] | None:
    """None if the middle's ends are inside tokens, as they may be behind a heading that its choice did not see."""
    ids, ends = text.encode_with_ends(piece.byte_start, piece.byte_end)
    cuts = [piece.middle_start, piece.middle_end]
    if not all(cut == piece.byte_start or cut in ends for cut in cuts):
        return None
    return np.split(ids, ends.searchsorted(cuts, "right"))


def _place(names: tuple[str, ...]) -> int:
    return ["prefix", "middle", "suffix"].index(names[0]) if names else 0
