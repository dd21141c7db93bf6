"""Learns a byte-level BPE. The same texts and settings give the same tokenizer, in any order."""

import re
from collections.abc import Sequence

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.bpe.controls import Controls
from fimbeam.transforms.tokenizers.bpe.definition import Added
from fimbeam.transforms.tokenizers.bpe.reference import learn
from fimbeam.transforms.tokenizers.bpe.splitting import DIGITS, byte_level, byte_level_bpe
from fimbeam.transforms.tokenizers.bpe.surface import unspell
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.layouts import check_unframed
from fimbeam.transforms.tokenizers.presets import named_preset
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

# The trainer's time grows with the square of a word's length.
_LONG_RUN = re.compile(r"(\S{256}|\s{256})")
_HALF_A_RUN = re.compile(r"\S{128}|\s{128}")


def train(texts: Sequence[str], settings: TokenizerSettings) -> BpeTokenizer:
    preset = named_preset(settings.preset or "starcoder2")
    named = sorted(settings.named_roles(preset.spellings.values()).items())
    roles = {"end": "<|endoftext|>", **preset.spellings, **preset.optional, **dict(named)}
    check_unframed(settings.layout, roles)
    controls = list(dict.fromkeys(roles.values()))
    added = list(dict.fromkeys(settings.added_tokens))
    if settings.vocab_size < (least := 256 + len(controls) + len(added)):
        raise RequestError(f"tokenizer.vocab_size must be at least {least}: the bytes, control and added tokens.")
    learnt = learn(
        byte_level_bpe([DIGITS, byte_level()] if settings.split_digits else [byte_level()]),
        [part for text in texts for part in _without_long_words(text)],
        controls,
        settings.vocab_size - len(added),
        settings.min_frequency,
    )
    for token in added:
        if not token or token in controls or (token in learnt.pieces and unspell(token) != token.encode()):
            raise RequestError(
                f"Take {token!r} out of tokenizer.added_tokens: it is empty, a control token, "
                "or the way in which a byte-level vocabulary spells other bytes."
            )
    learnt = learnt.with_added([*learnt.added_tokens, *(Added(0, token) for token in added)])
    return BpeTokenizer(*Controls(preset.name, {}, {}, preset.spaces_prefix).assign(learnt, roles), settings)


def _without_long_words(text: str) -> list[str]:
    # A look at every 128th character finds any such run, and spares most texts the slow search.
    suspect = any(_HALF_A_RUN.match(text, start) for start in range(0, len(text), 128))
    return _LONG_RUN.split(text) if suspect else [text]
