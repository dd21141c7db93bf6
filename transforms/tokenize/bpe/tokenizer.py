"""Any Hugging Face tokenizer, behind the common interface."""

import dataclasses
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from fimbeam.transforms.tokenize.base import Ids, Offsets, Tokenizer
from fimbeam.transforms.tokenize.bpe import reference
from fimbeam.transforms.tokenize.bpe.controls import Controls, find_controls
from fimbeam.transforms.tokenize.bpe.definition import Definition
from fimbeam.transforms.tokenize.bpe.folder import CONTROLS, read_folder, write_folder
from fimbeam.transforms.tokenize.bpe.source import read_tokenizer
from fimbeam.transforms.tokenize.bpe.surface import Surface, has_surface
from fimbeam.transforms.tokenize.presets import detect, named_preset
from fimbeam.transforms.tokenize.settings import TokenizerSettings


class BpeTokenizer(Tokenizer):
    family = "bpe"
    engine = reference.NAME

    def __init__(self, definition: Definition, controls: Controls, settings: TokenizerSettings) -> None:
        self._definition = definition
        self._controls = controls
        self._settings = settings
        self.preset = named_preset(controls.preset)
        self.roles = {role: controls.ids[spelling] for role, spelling in controls.roles.items()}
        self.vocabulary = definition.vocabulary

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        if settings.name and Path(settings.name, CONTROLS).is_file():
            return cls.load(Path(settings.name), settings)
        definition, config = read_tokenizer(settings.name)
        definition = replace(definition, truncation=None, padding=None)
        chosen = dataclasses.replace(settings, preset=settings.preset or detect(definition.vocabulary).name)
        return cls(*find_controls(definition, config).apply(definition, chosen), settings)

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        definition, controls = read_folder(folder)
        if not controls.fits(settings):
            definition, controls = controls.apply(definition, settings)
        return cls(definition, controls, settings)

    def save(self, folder: Path) -> None:
        write_folder(folder, self._definition, self._controls)

    def extended(self, spellings: Mapping[str, str]) -> Self:
        return type(self)(*self._controls.assign(self._definition, spellings), self._settings)

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        return self._reference(continuation).encode(text)

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        ids = self.encode(text, continuation=continuation)
        ends = self._surface.ends(text, ids, continuation) if self._surface else None
        return ids, self._reference(continuation).ends(text) if ends is None else ends

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        parts: list[str] = []
        for is_control, tokens in groupby(self.to_tokens(ids), self._controls.ids.__contains__):
            if is_control:
                parts += tokens
            elif self._surface:
                parts.append(self._surface.text(tokens, continuation or bool(parts)))
            else:
                parts.append(self._reference(continuation or bool(parts)).decode(list(tokens)))
        return "".join(parts)

    @cached_property
    def _text(self) -> Definition:
        return self._definition.for_text(self._controls.ids)

    @cached_property
    def _surface(self) -> Surface | None:
        return Surface(self._text) if has_surface(self._text) else None

    @cached_property
    def _references(self) -> tuple[reference.Reference, reference.Reference]:
        first = reference.Reference(self._text)
        return first, first if self._text.continued is self._text else reference.Reference(self._text.continued)

    def _reference(self, continuation: bool) -> reference.Reference:
        return self._references[continuation]
