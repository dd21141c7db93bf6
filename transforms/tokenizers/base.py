"""The one interface of every tokenizer family."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.presets import GENERIC, Preset
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

Offsets = NDArray[np.int64]

SEAM = "[0-9A-Za-z,](?= )"
"""What comes just before a seam: a place where the words of every common tokenizer end, whatever lies around it."""


class Tokenizer(ABC):
    """Text to ids and back. Text never becomes a control token: those are added by id, and found by role."""

    family: ClassVar[str]
    cuts_text: ClassVar[bool] = True
    """False where only a whole file can be encoded, so that its ids have no offsets and no part of it has ids."""
    hub_files: ClassVar[tuple[str, ...]] = ()
    """The files of a hub model that it can be created from, in order of preference."""

    vocabulary: Mapping[str, int]
    roles: Mapping[str, int]
    """Control ids. The usual roles: `start`, `end`, `pad`, `unknown`, `mask`, `cls`, `sep`, `sentinel_0` and on,
    those of `presets`, and GLM's `sop`, `eop`, `gmask`, `smask` and `dblock`. `start` is there only if a causal model
    of this family begins each document with it."""
    preset: Preset = GENERIC
    engine: str = "python"
    """What computes the ids, with its version."""
    loses: str = ""
    """What decoding does not give back; empty if it gives back everything."""
    has_seams: bool = False
    """Whether a text has the ids of its parts, where those meet at a `SEAM`."""
    notes: tuple[str, ...] = ()
    """What the user should be told once, such as that saved truncation was switched off."""
    warnings: tuple[str, ...] = ()
    """What was done to it as asked, and is likely a mistake."""
    prefix_space: str = ""
    """What goes before a FIM prefix that is not empty, where that is encoded as a continuation."""

    @classmethod
    @abstractmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        """From the folder or file in `settings.name`. Raises `RequestError`."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        """From what `save` wrote and the settings that it was created with, and nothing else."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes its files, the same bytes each time, into an existing folder."""

    @abstractmethod
    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        """The ids of the text alone. Raises `Rejection` if the family cannot encode it.

        A `continuation` is not the start of a document, so it gets no implicit leading space. `seed` drives BPE
        dropout, which is off without one.
        """

    @abstractmethod
    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        """The inverse of `encode`. Control ids come out as their spellings."""

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        """`encode`, and for each id the offset in the text's UTF-8 bytes at which it ends.

        The ends never fall, and the last is the text's length. One that is inside a character is no place to cut.
        """
        raise RequestError(f"The {self.family} family encodes whole files only.")

    def encode_prose(self, text: str) -> Ids:
        """For text that is not code, such as a description."""
        return self.encode(text)

    def decode_prose(self, ids: Iterable[int]) -> str:
        return self.decode(ids)

    def extended(self, spellings: Mapping[str, str]) -> Self:
        """A tokenizer that also has these roles, with a new id for each spelling that the vocabulary lacks."""
        raise RequestError(f"The {self.family} family cannot be given the tokens {', '.join(spellings.values())}.")

    def audit(self, text: str) -> None:  # noqa: B027
        """Raises `JobError` if a fast engine and the reference disagree on the text."""

    @property
    def keeps_line_ends(self) -> bool:
        lines = "a\n\n\tb\n"
        return self.decode(self.encode(lines, continuation=True).tolist(), continuation=True) == lines

    @property
    def controls(self) -> Mapping[str, int]:
        """Every control token, with a role or without, by spelling."""
        return {self.tokens[index]: index for index in self.roles.values()}

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        """The vocabulary's inverse."""
        return {index: token for token, index in self.vocabulary.items()}

    @cached_property
    def size(self) -> int:
        """The highest id, plus one."""
        return max(self.vocabulary.values()) + 1

    @property
    def pad_id(self) -> int:
        return self.roles.get("pad", self.roles.get("end", 0))

    def to_tokens(self, ids: Iterable[int]) -> list[str]:
        try:
            return [self.tokens[index] for index in ids]
        except KeyError as error:
            raise RequestError(f"This tokenizer has no id {error.args[0]}: its ids end at {self.size - 1}.") from None

    def to_ids(self, tokens: Iterable[str]) -> list[int]:
        try:
            return [self.vocabulary[token] for token in tokens]
        except KeyError as error:
            raise RequestError(f"This tokenizer has no token {error.args[0]!r}.") from None

    def role(self, name: str) -> int:
        if name not in self.roles:
            known = ", ".join(sorted(role for role in self.roles if not role[-1].isdigit())) or "none"
            raise RequestError(
                f"This tokenizer has no {name} token (its roles: {known}). "
                f"Name one with --set tokenizer.roles.{name}=TOKEN."
            )
        return self.roles[name]
