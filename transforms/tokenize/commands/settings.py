"""The tokenizer keys of the wordpiece and glm families."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.settings import setting

_Tokens = Annotated[int, Meta(ge=0, le=10_000)]


@dataclass(frozen=True, kw_only=True)
class CommandSettings:
    """Command tokens."""

    casing: Literal["auto", "cased", "uncased"] = setting(
        "auto", "wordpiece, glm: uncased lower-cases text for WordPiece. auto asks the config, or else the vocabulary."
    )
    extra_ids: _Tokens = setting(0, "wordpiece: how many <extra_id_N> follow [BOS] and [EOS].")
    block_symbols: bool = setting(False, "glm: add <|startofpiece|> and <|endofpiece|>.")
    task_masks: bool = setting(False, "glm: add [gMASK] and [sMASK]. It needs block_symbols.")
    decoder_mask: bool = setting(False, "glm: add [dBLOCK]. It needs block_symbols.")
    numbered_sentinels: _Tokens = setting(0, "glm: add [MASKi] and <|startofpiecei|> for i from 1 to this, less one.")
    commands: dict[str, str] = setting({}, 'glm: more commands by name, numbered in this order: { sql = "[SQL]" }.')
    command_strip: dict[str, Literal["none", "before", "after", "both"]] = setting(
        {}, "glm: by role, the whitespace that a command deletes where it is recognised in text."
    )
    glm_10b: bool = setting(False, "glm: number a SentencePiece model's commands as the glm-10b checkpoint does.")
