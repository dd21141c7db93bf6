"""Which tokens are control tokens, and the role of each."""

import re
from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.bpe.definition import Added, Definition, steps
from fimbeam.transforms.tokenizers.bpe.source import Config
from fimbeam.transforms.tokenizers.bpe.surface import BYTE_PIECE
from fimbeam.transforms.tokenizers.layouts import check_unframed
from fimbeam.transforms.tokenizers.presets import GENERIC, named_preset
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.twins import end_token, twin_advice

CONFIG_KEYS = {
    "start": "bos_token",
    "end": "eos_token",
    "pad": "pad_token",
    "unknown": "unk_token",
    "mask": "mask_token",
    "cls": "cls_token",
    "sep": "sep_token",
}
# A config leaves out what its class has by default.
_USUAL = {
    "start": ("<s>", "<bos>", "<|begin_of_text|>"),
    "end": ("<|endoftext|>", "</s>", "<eos>", "<|end_of_text|>", "[SEP]"),
    "pad": ("<pad>", "[PAD]"),
    "unknown": ("<unk>", "[UNK]"),
    "mask": ("<mask>", "[MASK]"),
    "cls": ("[CLS]",),
    "sep": ("[SEP]",),
}
_BRACKETED = re.compile(r"▁?(<.{2,}>|\[.{2,}\])")
# Gemma's vocabulary has these as added tokens, for text.
_HTML = re.compile(
    "</?(blockquote|body|caption|code|div|em|footer|h[1-6]|html|iframe|img|li|span|strong|su[bp]|t(able|body|foot|head)"
    "|t[dhr]|ul|[abisu])>"
)


class Controls(Struct, frozen=True, omit_defaults=True):
    """All that is known of a tokenizer beside its definition."""

    preset: str
    roles: dict[str, str]
    """The spelling for each role."""
    ids: dict[str, int]
    """Every control token, with a role or without, by spelling."""
    spaces_prefix: bool = False
    """Whether the data set that it was saved with follows `Preset.spaces_prefix`, as those of early releases do not."""

    def fits(self, settings: TokenizerSettings) -> bool:
        return settings.preset in ("", self.preset) and settings.named_roles(self.ids).items() <= self.roles.items()

    def assign(self, definition: Definition, roles: Mapping[str, str]) -> tuple[Definition, Self]:
        """Gives the roles to these spellings, adding those that the vocabulary lacks."""
        for role, spelling in roles.items():
            if len(spelling) < 2 or BYTE_PIECE.fullmatch(spelling):
                raise RequestError(f"{spelling!r} cannot be the {role} token, since text needs it. Choose another.")
        new = [Added(0, spelling, special=True) for spelling in roles.values() if spelling not in definition.vocabulary]
        if new:
            definition = definition.with_added([*definition.added_tokens, *new])
        ids = self.ids | {spelling: definition.vocabulary[spelling] for spelling in roles.values()}
        return definition, replace(self, roles=self.roles | dict(roles), ids=ids)

    def apply(self, definition: Definition, settings: TokenizerSettings) -> tuple[Definition, Self]:
        """With the preset and the roles that the settings name."""
        preset = named_preset(settings.preset or self.preset)
        vocabulary = definition.vocabulary
        roles = settings.named_roles(vocabulary)
        if preset.name != self.preset:
            present = {role: token for role, token in preset.optional.items() if token in vocabulary}
            # The model knows its own end token, and would not know a twin in the preset's spelling.
            own = {
                role: self.roles[role]
                for role, token in preset.spellings.items()
                if role in ("start", "end") and role in self.roles and token not in vocabulary
            }
            roles = present | dict(preset.spellings) | own | roles
        check_unframed(settings.layout, self.roles | roles)
        missing = {role: f"{token} ({role})" for role, token in roles.items() if token not in vocabulary}
        if missing and not settings.add_sentinels:
            advice = twin_advice(vocabulary, missing, preset.stating(settings.layout).layout)
            raise RequestError(
                f"The tokenizer's vocabulary has no entry {', '.join(missing.values())}. Check tokenizer.preset and "
                "the spellings in tokenizer.layout and tokenizer.roles, or add the tokens with --add-sentinels. "
                f"{advice}".strip()
            )
        return replace(self, preset=preset.name, spaces_prefix=preset.spaces_prefix).assign(definition, roles)


def find_controls(definition: Definition, config: Config) -> Controls:
    """What the tokenizer's own files say, before any preset."""
    vocabulary = definition.vocabulary
    added = {token.content for token in definition.added_tokens}
    roles = {}
    for role, key in CONFIG_KEYS.items():
        usual = (token for token in _USUAL[role] if token in added or (not added and token in vocabulary))
        spelling = _spelling(config.get(key)) or next(usual, "")
        if len(spelling) > 1 and spelling in vocabulary:
            roles[role] = spelling
    if "end" not in roles and (end := end_token(token.content for token in definition.added_tokens)):
        roles["end"] = end
    listed = [*(config.get("additional_special_tokens") or ()), *(config.get("extra_special_tokens") or ())]
    steering = [token.content for token in definition.added_tokens if _steers(token)]
    spellings = [*roles.values(), *map(_spelling, listed), *steering]
    if not config.get("add_bos_token") and roles.get("start") != _first_token(definition):
        roles.pop("start", None)
    for spelling in spellings:
        if number := re.fullmatch(r"<extra_id_(\d+)>", spelling):
            roles[f"sentinel_{int(number[1])}"] = spelling
    return Controls(GENERIC.name, roles, {token: vocabulary[token] for token in spellings if token in vocabulary})


def _spelling(entry: Any) -> str:
    return str((entry.get("content") if isinstance(entry, dict) else entry) or "")


def _steers(token: Added) -> bool:
    """Sentinels and chat markers are often not flagged as special, but they are always in brackets."""
    return token.special or bool(_BRACKETED.fullmatch(token.content) and not _HTML.fullmatch(token.content))


def _first_token(definition: Definition) -> str | None:
    for step in steps(definition.post_processor):
        match step:
            case {"single": [{"SpecialToken": {"id": str(token)}}, *_]} | {"cls": [str(token), _]}:
                return token
    return None
