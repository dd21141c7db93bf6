"""A hunk as a step in writing a commit, and what it does to the words of its lines."""

import re
from dataclasses import dataclass
from functools import cached_property

from fimbeam.transforms.core.change import Change, Hunk
from fimbeam.transforms.syntax.diffs import differences

TOKEN = re.compile(r"\w+|\S")
_NAME = re.compile(r"[^\W\d]\w+")
_IMPORT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|# ?include\b|(?:pub )?use [\w\\]|using [\w.]+;|require(?:_relative)? ['\"]"
    r"|(?:const|var|let) [^=]+= require\()"
)
_DEFINITION = re.compile(
    r"\b(?:def|fn|fun|func|function|class|struct|enum|interface|trait|type|const|define)\b(?: \([^()]*\))? ?\*?(\w+)"
    r"|^ {0,4}(?:(?:public|private|protected|internal|static|extern) |(?=\w))[\w<>\[\], *&:]{1,80}[ *&](\w+)\([^;]*$"
)
_LONGEST_DEFINITION = 200
_MOST_TOKENS = 5000
"""Comparing takes memory for their square."""
_GO_IMPORT = re.compile(r'\t(?:[\w.]+ )?"[\w./-]+"$')
_KEYWORDS = """
and as async await bool break case char class const continue def else elif err false False fn for from func function if
import in include int interface is let new nil None not null of or private pub public require return self static str
string struct the this to true True type undefined use using var void while with
"""
_NOT_NAMES = frozenset(_KEYWORDS.split())

Tokens = tuple[str, ...]
Swap = tuple[Tokens, Tokens]
"""Tokens that went, and those that came in their place."""


@dataclass(eq=False)
class CommitStep:
    change: Change
    number: int
    """Among its file's, from the top."""
    hunk: Hunk

    @cached_property
    def old_words(self) -> set[str]:
        return names_in(self.hunk.removed)

    @cached_property
    def added_words(self) -> set[str]:
        return names_in(self.hunk.added)

    @cached_property
    def words(self) -> set[str]:
        return self.old_words | self.added_words

    @cached_property
    def new_words(self) -> set[str]:
        return self.added_words - self.old_words

    @cached_property
    def lost_words(self) -> set[str]:
        return self.old_words - self.added_words

    @cached_property
    def defined(self) -> set[str]:
        """The names whose definitions it touches."""
        lines = (line[:_LONGEST_DEFINITION] for line in self.hunk.removed + self.hunk.added)
        return {found[1] or found[2] for found in map(_DEFINITION.search, lines) if found} & self.words

    @cached_property
    def swaps(self) -> list[Swap]:
        return swaps_between(self.hunk.removed, self.hunk.added)

    @cached_property
    def is_import(self) -> bool:
        lines = list(filter(str.strip, self.hunk.removed + self.hunk.added))
        is_go = self.change.language == "go"
        return bool(lines) and all(_IMPORT.match(line) or (is_go and _GO_IMPORT.match(line)) for line in lines)


def tokens_in(lines: list[str]) -> list[str]:
    return TOKEN.findall("\n".join(lines))


def names_in(lines: list[str]) -> set[str]:
    return set(_NAME.findall("\n".join(lines))) - _NOT_NAMES


def swaps_between(removed: list[str], added: list[str]) -> list[Swap]:
    old, new = tokens_in(removed), tokens_in(added)
    if min(len(old), len(new)) > _MOST_TOKENS:
        return []
    return [(tuple(gone), tuple(come)) for _, gone, come in differences(old, new)]
