"""WordPiece as in Megatron: BERT's vocabulary, and then [BOS], [EOS] and the <extra_id_N>."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Offsets
from fimbeam.transforms.tokenizers.bpe.controls import Controls
from fimbeam.transforms.tokenizers.bpe.definition import Added, Definition, steps
from fimbeam.transforms.tokenizers.bpe.source import find_file, read_tokenizer
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.presets import GENERIC
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.wordpiece_glm.words import Words, splits_as_bert

VOCABULARY = "vocab.txt"
BERT_ROLES = {"pad": "[PAD]", "unknown": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
# Megatron's limit, from Google's BERT. Hugging Face's is 100.
_LONGEST_WORD = 200


class WordPieceTokenizer(BpeTokenizer):
    family = "wordpiece"
    hub_files = (VOCABULARY, *BpeTokenizer.hub_files)

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        definition = read_wordpiece(settings.name, settings.casing, _LONGEST_WORD)
        roles = BERT_ROLES | {"start": "[BOS]", "end": "[EOS]"} | _extra_ids(settings)
        definition, controls = Controls(GENERIC.name, {}, {}).assign(definition, roles)
        return cls.configured(definition, controls, settings)

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        tokenizer = super().load(folder, settings)
        if settings.casing not in ("auto", "uncased" if _lowers(tokenizer._definition) else "cased"):
            raise RequestError(f"The tokenizer in {folder} is not {settings.casing}. Start again from its vocab.txt.")
        missing = {role: token for role, token in _extra_ids(settings).items() if role not in tokenizer.roles}
        return tokenizer.extended(missing) if missing else tokenizer

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        if self._words is None:
            return super().encode(text, continuation=continuation, seed=seed)
        return self._words.encode_with_ends(text)[0]

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        if self._words is None:
            return super().encode_with_ends(text, continuation=continuation, seed=seed)
        return self._words.encode_with_ends(text)

    @property
    def _has_shortcut(self) -> bool:
        return self._words is not None

    @cached_property
    def _words(self) -> Words | None:
        is_usable = self._settings.engine == "auto" and splits_as_bert(self._text)
        return Words(self._reference(continuation=False)) if is_usable else None

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        text = "".join(token[2:] if token.startswith("##") else f" {token}" for token in self.to_tokens(ids))
        return text if continuation else text.removeprefix(" ")


def _extra_ids(settings: TokenizerSettings) -> dict[str, str]:
    return {f"sentinel_{number}": f"<extra_id_{number}>" for number in range(settings.extra_ids)}


def _lowers(definition: Definition) -> bool:
    return any(step.get("lowercase") or step["type"] == "Lowercase" for step in steps(definition.normalizer))


def read_wordpiece(name: str, casing: str, longest_word: int) -> Definition:
    """BERT's way of splitting text, over the vocabulary in a text file, a tokenizer.json or a folder."""
    path = find_file(name, [VOCABULARY])
    if path and path.suffix.lower() != ".json":
        pieces = _read_vocabulary(path)
        lowers = _configured_to_lower(path.with_name("tokenizer_config.json"))
        if lowers is None:
            lowers = not any(re.fullmatch("(##)?[A-Z][A-Za-z]*", piece) for piece in pieces)
    else:
        given, _ = read_tokenizer(name)
        if given.option("continuing_subword_prefix") != "##":
            raise RequestError(f"{name} is not a WordPiece tokenizer. Give a vocab.txt, or a BERT model's name.")
        pieces, lowers = given.pieces, _lowers(given)
    if missing := [token for token in BERT_ROLES.values() if token not in pieces]:
        raise RequestError(f"{name} lacks {', '.join(missing)}. Give a BERT vocab.txt, with one token on each line.")
    cls, sep = ([token, pieces[token]] for token in ("[CLS]", "[SEP]"))
    definition = Definition(
        normalizer={
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": lowers if casing == "auto" else casing == "uncased",
        },
        pre_tokenizer={"type": "BertPreTokenizer"},
        post_processor={"type": "BertProcessing", "cls": cls, "sep": sep},
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": False},
        model={},
    ).with_options(
        type="WordPiece",
        unk_token="[UNK]",
        continuing_subword_prefix="##",
        max_input_chars_per_word=longest_word,
        vocab=pieces,
    )
    return definition.with_added(Added(0, token, special=True) for token in BERT_ROLES.values())


def _read_vocabulary(path: Path) -> Mapping[str, int]:
    try:
        lines = [line.strip(" \t") for line in path.read_text(encoding="utf-8-sig").rstrip(" \t\n").split("\n")]
    except (OSError, ValueError) as error:
        raise RequestError(f"Cannot read {path}: {error}. Give a vocab.txt saved as UTF-8.") from None
    if "" in lines:
        raise RequestError(
            f"Line {lines.index('') + 1} of {path} is empty, and a token's id is its line. "
            "Delete the line, or write an unused token on it to keep the later ids."
        )
    # As in BERT, a token that is listed twice has its later id.
    last = {token: index for index, token in enumerate(lines)}
    return {token if last[token] == index else f"[UNUSED{index}]": index for index, token in enumerate(lines)}


class _Config(msgspec.Struct):
    do_lower_case: bool | None = None


def _configured_to_lower(path: Path) -> bool | None:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Config).do_lower_case
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise RequestError(f"Cannot read {path}: {error}. Mend it or remove it.") from None
