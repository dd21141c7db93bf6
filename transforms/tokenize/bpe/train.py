"""Learns a byte-level BPE. The same texts and settings give the same tokenizer, in any order."""

from collections.abc import Sequence

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenize.bpe.controls import Controls
from fimbeam.transforms.tokenize.bpe.definition import Added, Definition
from fimbeam.transforms.tokenize.bpe.reference import learn
from fimbeam.transforms.tokenize.bpe.source import DIGITS, byte_level
from fimbeam.transforms.tokenize.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenize.presets import named_preset
from fimbeam.transforms.tokenize.settings import TokenizerSettings


def train(texts: Sequence[str], settings: TokenizerSettings) -> BpeTokenizer:
    preset = named_preset(settings.preset or "starcoder2")
    roles = {"end": "<|endoftext|>", **preset.spellings, **preset.optional, **dict(sorted(settings.roles.items()))}
    controls = list(dict.fromkeys(roles.values()))
    added = list(dict.fromkeys(settings.added_tokens))
    if settings.vocab_size < (least := 256 + len(controls) + len(added)):
        raise RequestError(f"tokenizer.vocab_size must be at least {least}: the bytes, control and added tokens.")
    splitters = [DIGITS] * settings.split_digits + [byte_level()]
    empty = Definition(pre_tokenizer={"type": "Sequence", "pretokenizers": splitters}, decoder=byte_level(), model={})
    empty = empty.with_options(type="BPE", vocab={}, merges=[])
    learnt = learn(empty, texts, controls, settings.vocab_size - len(added), settings.min_frequency)
    learnt = learnt.with_added([*learnt.added_tokens, *(Added(0, token) for token in added)])
    return BpeTokenizer(*Controls(preset.name, {}, {}).assign(learnt, roles), settings)
