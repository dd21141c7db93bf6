"""CodeGen's dictionary: 514 reserved words, and then the pieces of text."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.lexical.checkpoint import is_checkpoint, read_checkpoint

SAVED = "dictionary.json"
UNKNOWN = 3
_RESERVED = (
    *("<s>", "</s>", "<pad>", "<unk>"),
    *(f"<special{number}>" for number in range(10)),
    *(f"{kind}_{number}" for kind, count in {"CLASS": 100, "FUNC": 200, "VAR": 200}.items() for number in range(count)),
)
_ROLES = dict.fromkeys(("start", "end", "cls", "sep"), "</s>") | {
    "pad": "<pad>",
    "unknown": "<unk>",
    "mask": "<special1>",
}


class Dictionary(msgspec.Struct, frozen=True, dict=True):
    words: tuple[str, ...]
    """In the order of their ids."""
    roles: dict[str, str]
    max_length: int = 0
    """The longest sequence that a checkpoint was trained on; 0 where that is unknown."""

    @cached_property
    def ids(self) -> Mapping[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def text_ids(self) -> Mapping[str, int]:
        """The words that text may become."""
        controls = {*_RESERVED, *self.roles.values()}
        return {word: index for word, index in self.ids.items() if word not in controls}

    def limited(self, size: int) -> Self:
        """Its first words, and any later ones that have a role. A size under 1 is no limit."""
        if 0 < size <= len(_RESERVED):
            raise RequestError(f"A vocabulary of {size} ids has no room for text. Keep more than {len(_RESERVED)}.")
        return replace(self, words=self.words[:size]).with_roles(self.roles) if size > 0 else self

    def with_roles(self, spellings: Mapping[str, str]) -> Self:
        """With a new id for each spelling that it lacks."""
        new = dict.fromkeys(spelling for spelling in spellings.values() if spelling not in self.ids)
        return replace(self, words=(*self.words, *new), roles=self.roles | dict(spellings))

    def save(self, folder: Path) -> None:
        (folder / SAVED).write_bytes(msgspec.json.encode(self, order="sorted") + b"\n")


def read_dictionary(path: Path) -> Dictionary:
    """From a vocabulary file, a checkpoint, or the file that `Dictionary.save` wrote."""
    if path.name == SAVED:
        try:
            return msgspec.json.decode(path.read_bytes(), type=Dictionary)
        except ValueError as error:
            raise RequestError(f"{path} is damaged ({error}). Save the tokenizer again.") from None
    if not is_checkpoint(path):
        return Dictionary(_vocabulary(path), _ROLES)
    words, max_vocab, max_length = read_checkpoint(path)
    # Older checkpoints have no CLASS_, FUNC_ and VAR_ words.
    if words[:14] != _RESERVED[:14]:
        raise RequestError(f"The dictionary in {path} does not begin as CodeGen's do. Give a CodeGen checkpoint.")
    return Dictionary(words, _ROLES, max_length).limited(max_vocab)


def _vocabulary(path: Path) -> tuple[str, ...]:
    words = dict.fromkeys(_RESERVED)
    for number, line in enumerate(read_lines(path), 1):
        # CodeGen skips these lines, and its own vocabulary has some, so every later id depends on skipping them.
        if "\u2028" in line or len(fields := line.split()) != 2:
            continue
        if not fields[1].isdecimal():
            raise RequestError(f"Line {number} of {path} is not `token count`. Give a CodeGen vocabulary file.")
        words[fields[0]] = None
    if len(words) == len(_RESERVED):
        raise RequestError(f"No line of {path} is `token count`. Give a CodeGen vocabulary file or a checkpoint.")
    return tuple(words)


def read_lines(path: Path) -> list[str]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RequestError(f"{path} is not UTF-8 text, at byte {error.start}. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
