"""The records that run through curation: a document, a file that was not used, and a secret that was replaced."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import SupportsFloat

import xxhash

Value = bool | int | float | str


@dataclass(frozen=True, slots=True)
class Document:
    """One file's text, with `\\n` line ends and no lone surrogate in any field."""

    repo: str
    path: str
    text: str
    language: str = ""
    """A lower-case name such as `python` or `c++`; empty where unknown."""
    license: str = ""
    stars: int = -1
    """The repo's stars; -1 where unknown."""
    description: str = ""
    """What the code does, where the input has a column for it."""
    input: int = 0
    """The position of the input that held it, among the run's inputs."""
    fragment: bool = False
    """It is a function or a notebook rather than a whole source file, so a grammar cannot judge it."""
    outline: bytes = b""
    """Its packed syntax offsets (`syntax.outline.Outline`); empty where it was not parsed."""
    split: str = ""
    """Set on input only where an earlier run curated it. It is then not scrubbed or parsed again."""
    columns: Mapping[str, Value] = field(default_factory=dict, hash=False)
    """Its scores, and what it had in the columns of `read.keep_columns`."""
    attributes: str = ""
    """What `.gitattributes` says of its origin, in git's words, such as `linguist-generated -linguist-vendored`."""

    @property
    def id(self) -> str:
        return document_id(self.repo, self.path, self.text.encode())

    def rejected(self, reason: str, detail: str = "") -> "Reject":
        return Reject(self.repo, self.path, reason, detail, self.language)

    def scored(self, /, **scores: SupportsFloat) -> "Document":
        for name, score in scores.items():
            if not isinstance(score, SupportsFloat) or not math.isfinite(score):
                raise ValueError(f"the score {name} must be a finite number, and is {score!r}")
        return replace(self, columns={**self.columns, **{name: float(score) for name, score in scores.items()}})


@dataclass(frozen=True, slots=True)
class Reject:
    """A file that was not used. `detail` gives measured values and places, never the file's text."""

    repo: str
    path: str
    reason: str
    detail: str = ""
    language: str = ""


@dataclass(frozen=True, slots=True)
class Replacement:
    """Where scrubbing replaced something, and never what. The repo and path are the scrubbed ones."""

    repo: str
    path: str
    line: int
    """From 1, in the text as it was read. It is 0 in a name, a description or a column."""
    kind: str


def document_id(repo: str, path: str, text: bytes) -> str:
    """32 hex digits that name a document by its repo, path and text."""
    digest = xxhash.xxh3_128(f"{len(repo)}:{repo}{len(path)}:{path}".encode())
    digest.update(text)
    return digest.hexdigest()


def joined_name(repo: str, path: str) -> str:
    return "/".join(filter(None, [repo, path]))
