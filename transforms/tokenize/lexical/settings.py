"""The tokenizer keys of the lexical family."""

from dataclasses import dataclass
from typing import Literal

from fimbeam.transforms.core.settings import Count, setting


@dataclass(frozen=True, kw_only=True)
class LexicalSettings:
    """Lexing."""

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
