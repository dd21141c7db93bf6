"""The recipe's tokenizer section: the keys of all families, and then each family's own."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import MIB, Count, Positive, Share, setting
from fimbeam.transforms.tokenizers.layouts import read_layout, stated_sentinels

_Tokens = Annotated[int, Meta(ge=0, le=10_000)]


@dataclass(frozen=True, kw_only=True)
class TokenizerSettings:
    """How text becomes ids."""

    name: str = setting(
        "", "A hub name (NAME or NAME@REVISION), folder or file. Without one, a tokenizer is trained on the input."
    )
    family: str = setting("bpe", "bpe (any Hugging Face tokenizer), wordpiece, glm, lexical or tree.")
    preset: str = setting(
        "", "The model family whose control tokens and FIM layout apply. Without one, the vocabulary decides."
    )
    layout: str = setting(
        "",
        "The one FIM layout, over the preset's: psm, spm1, spm2, codestral, "
        'or a template that also spells the sentinels: "<PRE>{prefix}<SUF>{suffix}<MID>".',
    )
    roles: dict[str, str] = setting({}, 'Control tokens by role, over the preset\'s: { fim_prefix = "<PRE>" }.')
    add_sentinels: bool = setting(False, "Add the control tokens that the objective needs and the vocabulary lacks.")
    pad_multiple: Positive = setting(128, "The manifest's padded vocabulary size is a multiple of this number.")
    tensor_parallel: Positive = setting(1, "The padded size is also divided evenly among this many devices.")

    engine: Literal["auto", "reference"] = setting(
        "auto", "auto takes the fastest engine that gives the ids of Hugging Face's tokenizers; reference forces that."
    )
    dropout: Share = setting(0.0, "BPE dropout: the chance that a merge is skipped. Encoding is far slower with it.")
    vocab_size: Annotated[int, Meta(ge=256, le=1 << 22)] = setting(
        32768, "Training: the most ids, counting control and added tokens."
    )
    min_frequency: Positive = setting(2, "Training: how often a pair must occur to be merged.")
    added_tokens: tuple[str, ...] = setting((), "Training: text that is always one token, such as an indent.")
    split_digits: bool = setting(True, "Training: each digit is a token of its own.")
    sample_bytes: Positive = setting(16 * MIB, "Training: how much of the input is sampled.")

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

    keep_comments: bool = setting(True, "lexical: keep comments and docstrings.")
    process_strings: bool = setting(True, "lexical: split strings and comments into words, with marks for whitespace.")
    plain_text: Literal["never", "fallback", "always"] = setting(
        "never", "lexical: when to encode a file as plain text. fallback takes those that would be rejected."
    )
    roberta: bool = setting(False, "lexical: RoBERTa's byte BPE in place of fastBPE. Strings are then not processed.")
    spell_unknown: bool = setting(
        False, "lexical: spell a fastBPE piece that the dictionary lacks letter by letter, where CodeGen gives <unk>."
    )
    max_vocab: Count = setting(0, "lexical: keep only this many ids. 0 keeps what the file or checkpoint has.")
    one_line: bool = setting(False, "lexical: decode onto one line, for display.")

    grammar: str = setting("python", "tree: python, java, or the path of any tree-sitter grammar.json.")
    grammar_language: str = setting("", "tree: the language of the files to take, where the grammar's name differs.")
    keep_layout: bool = setting(False, "tree: keep whitespace as text, so that decoding gives each file back exactly.")
    scanner_tokens: dict[str, str] = setting(
        {}, "tree: a pattern for each of the grammar's external tokens. One without a pattern may be any text."
    )

    def __post_init__(self) -> None:
        if self.layout:
            read_layout(self.layout)

    def named_roles(self, vocabulary: Container[str]) -> dict[str, str]:
        """The control tokens that the layout and the roles spell."""
        sentinels = stated_sentinels(self.layout, vocabulary)
        for role, token in sentinels.items():
            if self.roles.get(role, token) != token:
                raise RequestError(
                    f"tokenizer.layout has {token} where tokenizer.roles.{role} has {self.roles[role]}. Set only one."
                )
        return sentinels | self.roles

    def padded(self, size: int) -> int:
        multiple = self.pad_multiple * self.tensor_parallel
        return -(-size // multiple) * multiple
