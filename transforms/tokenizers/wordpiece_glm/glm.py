"""GLM's command tokens, over a GPT-2, RoBERTa, WordPiece or SentencePiece vocabulary."""

import dataclasses
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Offsets, Tokenizer
from fimbeam.transforms.tokenizers.bpe.controls import Controls, find_controls
from fimbeam.transforms.tokenizers.bpe.source import find_file, read_tokenizer
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.presets import GENERIC
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.wordpiece_glm.table import ROBERTA_TOKENS, SWITCHES, Kind, commands
from fimbeam.transforms.tokenizers.wordpiece_glm.wordpiece import VOCABULARY, WordPieceTokenizer, read_wordpiece

_SAVED = "commands.json"
_MODELS = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "cog-pretrain.model")
_LONGEST_WORD = 100


class _Numbering(msgspec.Struct):
    """All that decides the commands' ids, beside the text vocabulary."""

    kind: Kind
    strings: dict[str, str]
    glm_10b: bool

    @classmethod
    def of(cls, kind: Kind, settings: TokenizerSettings) -> Self:
        if settings.glm_10b and kind != "sentencepiece":
            raise RequestError(
                "tokenizer.glm_10b is for a SentencePiece model. Give its .model file, or unset the key."
            )
        return cls(kind, commands(kind, settings), settings.glm_10b)


def _of_text(name: str) -> Any:
    return cached_property(lambda self: getattr(self._text, name))


class GlmTokenizer(Tokenizer):
    family = "glm"
    hub_files = (VOCABULARY, *_MODELS, *BpeTokenizer.hub_files)
    vocabulary = _of_text("vocabulary")
    tokens = _of_text("tokens")
    size = _of_text("size")
    preset = _of_text("preset")
    engine = _of_text("engine")
    loses = _of_text("loses")
    has_seams = _of_text("has_seams")
    warnings = _of_text("warnings")
    prefix_space = _of_text("prefix_space")

    def __init__(self, text: Tokenizer, numbering: _Numbering, settings: TokenizerSettings) -> None:
        if unknown := [role for role in settings.command_strip if role not in numbering.strings]:
            raise RequestError(f"tokenizer.command_strip names {unknown[0]}, which is no command's role. Remove it.")
        self._text, self._numbering, self._settings = text, numbering, settings
        self.roles = text.roles

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        kind, text = _create_text(settings)
        return cls(text, _Numbering.of(kind, settings), settings)

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        try:
            saved = msgspec.json.decode((folder / _SAVED).read_bytes(), type=_Numbering)
            text = _text_class(saved.kind).load(folder, dataclasses.replace(settings, extra_ids=0))
        except (OSError, msgspec.MsgspecError) as error:
            raise RequestError(f"The tokenizer in {folder} is damaged ({error}). Save it again.") from None
        if saved != _Numbering.of(saved.kind, settings):
            raise RequestError(
                f"The tokenizer in {folder} was saved with other commands, and changing them moves their ids. "
                "Start again from the vocabulary that it was made of."
            )
        return cls(text, saved, settings)

    def save(self, folder: Path) -> None:
        self._text.save(folder)
        (folder / _SAVED).write_bytes(msgspec.json.format(msgspec.json.encode(self._numbering)) + b"\n")

    def extended(self, spellings: Mapping[str, str]) -> Self:
        # Added at the end, one of GLM's own commands would not have the id that checkpoints expect.
        for role in filter(SWITCHES.__contains__, spellings):
            self.role(role)
        return type(self)(self._text.extended(spellings), self._numbering, self._settings)

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        return self._text.encode(text, continuation=continuation, seed=seed)

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        return self._text.encode_with_ends(text, continuation=continuation, seed=seed)

    def encode_with_commands(self, text: str) -> Ids:
        """For prompts, never for a corpus: a command's string becomes the command, and strips as GLM's does."""
        parts: list[str | int] = [text]
        for role, string in self._numbering.strings.items():
            if string in text:
                parts = [cut for part in parts for cut in self._cut(part, role, string)]
        encoded = (self.encode(part) if isinstance(part, str) else np.array([part], np.int32) for part in parts)
        return np.concatenate(list(encoded))

    def _cut(self, part: str | int, role: str, string: str) -> Iterable[str | int]:
        if isinstance(part, int):
            yield part
            return
        is_mask = role in ("mask", "gmask", "smask") and self._numbering.kind != "wordpiece"
        strip = self._settings.command_strip.get(role, "before" if is_mask else "none")
        texts = part.split(string)
        for index, text in enumerate(texts):
            text = text.lstrip() if index and strip in ("after", "both") else text
            if index + 1 == len(texts):
                yield text
            else:
                yield from (text.rstrip() if strip in ("before", "both") else text, self.roles[role])

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        return self._text.decode(ids, continuation=continuation)

    def audit(self, text: str) -> None:
        self._text.audit(text)

    def to_ids(self, tokens: Iterable[str]) -> list[int]:
        """Also by GLM's strings where RoBERTa spells the token in its own way, such as [MASK] for <mask>."""
        strings = self._numbering.strings.items()
        aliases = {string: self.tokens[self.roles[role]] for role, string in strings if string not in self.vocabulary}
        return super().to_ids(aliases.get(token, token) for token in tokens)

    def role(self, name: str) -> int:
        if name in SWITCHES and name not in self.roles:
            switches = " ".join(f"--set tokenizer.{key}=true" for key in sorted({"block_symbols", SWITCHES[name]}))
            raise RequestError(f"This GLM tokenizer has no {name} token. Add it with {switches}.")
        return super().role(name)

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        settings, notes = self._settings, list(self._text.notes)
        if (settings.task_masks or settings.decoder_mask) and not settings.block_symbols:
            notes.append("As in GLM, task_masks and decoder_mask add nothing without tokenizer.block_symbols.")
        if settings.glm_10b and (settings.task_masks or settings.decoder_mask) and settings.block_symbols:
            notes.append(f"As in glm-10b, <|endofpiece|> shares its id with {self.tokens[self.roles['eop']]}.")
        return tuple(notes)


def _text_class(kind: Kind) -> type[Tokenizer]:
    if kind == "sentencepiece":
        from fimbeam.transforms.tokenizers.wordpiece_glm.pieces import PieceTokenizer

        return PieceTokenizer
    return WordPieceTokenizer if kind == "wordpiece" else BpeTokenizer


def _create_text(settings: TokenizerSettings) -> tuple[Kind, Tokenizer]:
    """Which of the four kinds of vocabulary the name stands for, and its tokenizer, whose roles are GLM's."""
    path = find_file(settings.name, [VOCABULARY, *_MODELS])
    if path and ".model" in path.name.lower():
        return "sentencepiece", _text_class("sentencepiece").create(dataclasses.replace(settings, name=str(path)))
    if path and path.suffix.lower() == ".txt" and path.name.lower() != "merges.txt":
        return "wordpiece", _over_wordpiece(settings)
    definition, config = read_tokenizer(settings.name)
    if definition.option("continuing_subword_prefix") == "##":
        return "wordpiece", _over_wordpiece(settings)
    if not definition.is_byte_level:
        raise RequestError(
            f"{settings.name} is no byte-level BPE and no WordPiece. For SentencePiece, give GLM the .model file."
        )
    kind: Kind = "roberta" if all(token in definition.vocabulary for token in ROBERTA_TOKENS.values()) else "gpt2"
    roles = commands(kind, settings) | (ROBERTA_TOKENS if kind == "roberta" else {})
    # The vocabulary's own control tokens lose their roles, and still never match text.
    definition, controls = Controls(GENERIC.name, {}, find_controls(definition, config).ids).assign(definition, roles)
    return kind, BpeTokenizer.configured(definition, controls, settings)


def _over_wordpiece(settings: TokenizerSettings) -> Tokenizer:
    definition = read_wordpiece(settings.name, settings.casing, _LONGEST_WORD)
    definition, controls = Controls(GENERIC.name, {}, {}).assign(definition, commands("wordpiece", settings))
    return WordPieceTokenizer.configured(definition, controls, settings)
