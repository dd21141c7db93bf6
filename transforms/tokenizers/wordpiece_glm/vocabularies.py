"""Tells which of GLM's four kinds of vocabulary a name stands for, and puts the commands on it."""

import dataclasses

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.bpe.controls import Controls, find_controls
from fimbeam.transforms.tokenizers.bpe.source import find_file, read_tokenizer
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.presets import GENERIC
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.wordpiece_glm.table import ROBERTA_TOKENS, Kind, commands
from fimbeam.transforms.tokenizers.wordpiece_glm.wordpiece import VOCABULARY, WordPieceTokenizer, read_wordpiece

_MODELS = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "cog-pretrain.model")
_LONGEST_WORD = 100


def text_class(kind: Kind) -> type[Tokenizer]:
    if kind == "sentencepiece":
        from fimbeam.transforms.tokenizers.wordpiece_glm.pieces import PieceTokenizer

        return PieceTokenizer
    return WordPieceTokenizer if kind == "wordpiece" else BpeTokenizer


def create_text(settings: TokenizerSettings) -> tuple[Kind, Tokenizer]:
    """The vocabulary's tokenizer, whose roles are GLM's."""
    path = find_file(settings.name, [VOCABULARY, *_MODELS])
    if path and ".model" in path.name.lower():
        return "sentencepiece", text_class("sentencepiece").create(dataclasses.replace(settings, name=str(path)))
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
    return kind, BpeTokenizer(*controls.apply(definition, settings), settings)


def _over_wordpiece(settings: TokenizerSettings) -> Tokenizer:
    definition = read_wordpiece(settings.name, settings.casing, _LONGEST_WORD)
    definition, controls = Controls(GENERIC.name, {}, {}).assign(definition, commands("wordpiece", settings))
    return WordPieceTokenizer(*controls.apply(definition, settings), settings)
