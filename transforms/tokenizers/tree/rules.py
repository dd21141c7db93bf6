"""What a node may hold, as an expression over its children and its characters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import regex  # type: ignore[import-untyped]


class Symbol(NamedTuple):
    """A kind of node."""

    name: str
    named: bool
    """False for a keyword or punctuation, whose name is its text."""
    trailing: bool = False
    """True for a comment that follows code on its line."""

    @property
    def spelling(self) -> str:
        return f"<{'trailing' if self.trailing else 'node' if self.named else 'token'}:{self.name}>"


@dataclass(frozen=True)
class Chars:
    """Any one character of a class."""

    pattern: regex.Pattern

    def among(self, characters: str) -> bool:
        return self.pattern.search(characters) is not None


@dataclass(frozen=True)
class Seq:
    parts: tuple["Rule", ...]


@dataclass(frozen=True)
class Choice:
    parts: tuple["Rule", ...]


@dataclass(frozen=True)
class Repeat:
    """Once or more."""

    part: "Rule"


@dataclass(frozen=True)
class Token:
    """Text that belongs to the node itself."""

    part: "Rule"
    immediate: bool = False
    """Nothing may stand between it and the token before."""


@dataclass(frozen=True)
class Layout:
    """A token made of whitespace alone, such as the end of a line. The printer supplies it."""

    part: "Rule"
    breaks_line: bool


@dataclass(frozen=True)
class Child:
    symbol: Symbol
    body: int
    """The number of the rule for its content. Aliases give one symbol several."""
    immediate: bool = False


@dataclass(frozen=True)
class Hidden:
    """A rule that makes no node, so that its children are its caller's."""

    body: int


@dataclass(frozen=True)
class Reserved:
    """Words that the node may not spell, although its token matches them."""

    part: "Rule"


Rule = Chars | Seq | Choice | Repeat | Token | Layout | Child | Hidden | Reserved
EMPTY = Seq(())


def optional(rule: Rule) -> Rule:
    return Choice((rule, EMPTY))


def within(rule: Rule) -> Iterator[Rule]:
    """The rule and all its parts, but not the bodies that they refer to."""
    pending = [rule]
    while pending:
        yield (rule := pending.pop())
        if isinstance(rule, Seq | Choice):
            pending += rule.parts
        elif isinstance(rule, Repeat | Token):
            pending.append(rule.part)
