"""Any Hugging Face tokenizer, behind the common interface."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
from msgspec.structs import replace

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import SEAM, Offsets, Tokenizer
from fimbeam.transforms.tokenizers.bpe import engine as fast
from fimbeam.transforms.tokenizers.bpe import reference
from fimbeam.transforms.tokenizers.bpe.controls import Controls, find_controls
from fimbeam.transforms.tokenizers.bpe.definition import Definition
from fimbeam.transforms.tokenizers.bpe.dropout import Dropout
from fimbeam.transforms.tokenizers.bpe.folder import CONTROLS, read_folder, write_folder
from fimbeam.transforms.tokenizers.bpe.losses import WHITESPACE, describe_losses
from fimbeam.transforms.tokenizers.bpe.reference import Reference
from fimbeam.transforms.tokenizers.bpe.source import NOTES, read_tokenizer
from fimbeam.transforms.tokenizers.bpe.surface import Surface, has_surface
from fimbeam.transforms.tokenizers.files import VOCABULARIES
from fimbeam.transforms.tokenizers.presets import detect, named_preset
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.twins import twin_warnings

_AUDITED_SEAMS = 16


class BpeTokenizer(Tokenizer):
    """Each engine and table is built when it is first needed."""

    family = "bpe"
    hub_files = VOCABULARIES

    def __init__(self, definition: Definition, controls: Controls, settings: TokenizerSettings) -> None:
        dropout = definition.option("dropout")
        saved = {"truncation": definition.truncation, "padding": definition.padding, "dropout": dropout}
        switched_off = [name for name in saved if saved[name]]
        self._notes = [f"The {name} that was saved with the tokenizer is switched off." for name in switched_off]
        if switched_off:
            definition = replace(definition, truncation=None, padding=None)
        if dropout:
            definition = definition.with_options(dropout=None)
        if settings.dropout and not has_surface(definition):
            raise RequestError("tokenizer.dropout needs a byte-level or SentencePiece BPE. Set it to 0 for this one.")
        self._definition = definition
        self._controls = controls
        self._settings = settings
        self._references: dict[bool, Reference] = {}
        self.preset = named_preset(controls.preset).stating(settings.layout)
        self.roles = {role: controls.ids[spelling] for role, spelling in controls.roles.items()}

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        if settings.name and Path(settings.name, CONTROLS).is_file():
            tokenizer = cls.load(Path(settings.name), settings)
        else:
            definition, config = read_tokenizer(settings.name)
            chosen = dataclasses.replace(settings, preset=settings.preset or detect(definition.vocabulary).name)
            tokenizer = cls.configured(definition, find_controls(definition, config), chosen)
            tokenizer._notes += config.get(NOTES, ())
        # This loads the reference, so that one which it refuses is refused before a job starts.
        tokenizer.notes  # noqa: B018
        return tokenizer

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        definition, controls = read_folder(folder)
        return (cls if controls.fits(settings) else cls.configured)(definition, controls, settings)

    @classmethod
    def configured(cls, definition: Definition, controls: Controls, settings: TokenizerSettings) -> Self:
        """With the preset, the layout and the roles that the settings name."""
        tokenizer = cls(*controls.apply(definition, settings), settings)
        tokenizer.warnings = twin_warnings(definition.vocabulary, tokenizer._controls.roles, tokenizer.preset.layout)
        if tokenizer.size > definition.size:
            tokenizer._notes.append(
                f"Added the control tokens that the settings name: the vocabulary grew from {definition.size:,} to "
                f"{tokenizer.size:,}. Resize the model's embeddings to match."
            )
        return tokenizer

    def save(self, folder: Path) -> None:
        # A build encodes with the copy that it saves, so an early release's tokenizer gives today's examples.
        write_folder(folder, self._definition, replace(self._controls, spaces_prefix=self.preset.spaces_prefix))

    def extended(self, spellings: Mapping[str, str]) -> Self:
        extended = type(self)(*self._controls.assign(self._definition, spellings), self._settings)
        extended._notes = self._notes
        extended.warnings = self.warnings + twin_warnings(self.vocabulary, spellings, self.preset.layout)
        return extended

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        if seed is not None and self._settings.dropout:
            return self._dropout.resegment(*self._reference(continuation).encode_words(text), seed)
        ids = self._engine.encode(text, continuation) if self._engine else None
        return self._reference(continuation).encode(text) if ids is None else ids

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        drops = seed is not None and self._settings.dropout
        spelt = self._surface if self._surface and not self._surface.changes(text) else None
        if not (spelt or drops):
            return self._reference(continuation).encode_with_ends(text)
        ids = self.encode(text, continuation=continuation, seed=seed)
        if spelt and (ends := spelt.ends(text, ids, continuation)) is not None:
            return ids, ends
        whole, ends = self._reference(continuation).encode_with_ends(text)
        if self._surface and drops:
            ends = self._surface.moved_ends(ids, whole, ends)
        return ids, ends

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        parts: list[str] = []
        listed = ids.tolist() if isinstance(ids, np.ndarray) else ids
        for is_control, tokens in groupby(self.to_tokens(listed), self._controls.ids.__contains__):
            if is_control:
                parts += tokens
            elif self._surface:
                parts.append(self._surface.text(tokens, continuation or bool(parts)))
            else:
                parts.append(self._reference(continuation or bool(parts)).decode(list(tokens)))
        return "".join(parts)

    def audit(self, text: str) -> None:
        if not self._has_shortcut:
            return
        first, *others = re.split(f"(?<={SEAM})", text, maxsplit=_AUDITED_SEAMS) if self.has_seams else [text]
        ids = np.concatenate([self.encode(first), *(self.encode(part, continuation=True) for part in others)])
        if not np.array_equal(ids, self._reference(continuation=False).encode(text)):
            shortcut = self.engine if self._engine else "Encoding word by word"
            raise JobError(
                f"{shortcut} and {reference.NAME} give different ids for a file. "
                "Run again with --set tokenizer.engine=reference."
            )

    @property
    def controls(self) -> Mapping[str, int]:
        return self._controls.ids

    @cached_property
    def vocabulary(self) -> Mapping[str, int]:  # type: ignore[override]
        return self._definition.vocabulary

    @cached_property
    def size(self) -> int:
        return self._definition.size

    @cached_property
    def engine(self) -> str:  # type: ignore[override]
        return f"gigatoken {version('gigatoken')}" if self._engine and not self._settings.dropout else reference.NAME

    @cached_property
    def has_seams(self) -> bool:  # type: ignore[override]
        # The fast engine takes only the common ways of splitting text into words.
        return bool(self._surface and self._engine and not self._settings.dropout and not self._surface.spans_seams())

    @cached_property
    def prefix_space(self) -> str:  # type: ignore[override]
        # Asking for the leading space would not do: Metaspace adds none to a text that is indented.
        return " " if self._controls.spaces_prefix and self._text.continued is not self._text else ""

    @cached_property
    def loses(self) -> str:  # type: ignore[override]
        return describe_losses(self._text, self._surface, self._keeps_whitespace)

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        warning = "This tokenizer loses whitespace, so the layout of code cannot be decoded from its ids."
        return (*self._notes, *([] if self._keeps_whitespace else [warning]))

    @property
    def _has_shortcut(self) -> bool:
        """Whether ids may come from elsewhere than the reference's look at the whole text."""
        return self._engine is not None

    @cached_property
    def _keeps_whitespace(self) -> bool:
        if self._surface is None:
            return self.decode(self.encode(WHITESPACE)) == WHITESPACE
        tokens = list(self._narrow.vocabulary)
        ids = Reference(self._narrow).encode(WHITESPACE)
        return Surface(self._narrow).text((tokens[index] for index in ids), continuation=False) == WHITESPACE

    @cached_property
    def _narrow(self) -> Definition:
        return Surface(self._text).narrowed(f"{fast.PROBE} {WHITESPACE}")

    @cached_property
    def _text(self) -> Definition:
        return self._definition.for_text(self._controls.ids)

    @cached_property
    def _surface(self) -> Surface | None:
        return Surface(self._text) if has_surface(self._text) else None

    @cached_property
    def _engine(self) -> fast.Engine | None:
        if self._surface is None or self._settings.engine != "auto":
            return None
        return fast.find_engine(self._surface, self._narrow)

    @cached_property
    def _dropout(self) -> Dropout:
        return Dropout(self._text, self._settings.dropout)

    def _reference(self, continuation: bool) -> Reference:
        definition = self._text.continued if continuation else self._text
        differs = definition is not self._text
        if differs not in self._references:
            self._references[differs] = Reference(definition)
        return self._references[differs]
