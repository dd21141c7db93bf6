"""The items of a sequence: a symbol's number opens a node, bytes are its text, and `REDUCE` closes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from fimbeam.transforms.tokenizers.tree import rules
from fimbeam.transforms.tokenizers.tree.grammar import Grammar
from fimbeam.transforms.tokenizers.tree.rules import Rule, Symbol

Item = int | bytes
REDUCE = -1


@dataclass(frozen=True)
class Alphabet:
    symbols: tuple[Symbol, ...]
    comments: frozenset[int]
    verbatim: frozenset[int]
    """In these nodes, at any depth, whitespace is kept as text and the printer adds none."""

    @classmethod
    def of(cls, grammar: Grammar, keep_layout: bool) -> Self:
        comments = {child.symbol for child in grammar.comments}
        comments |= {symbol._replace(trailing=True) for symbol in comments}
        symbols = tuple(sorted({child.symbol for child in grammar.children} | comments))
        verbatim = comments | ({grammar.root.symbol} if keep_layout else _space_takers(grammar))
        return cls(
            symbols,
            comments=frozenset(number for number, symbol in enumerate(symbols) if symbol in comments),
            verbatim=frozenset(number for number, symbol in enumerate(symbols) if symbol in verbatim),
        )


def _space_takers(grammar: Grammar) -> set[Symbol]:
    """The nodes, such as strings, in which a space between two children would be read as part of a token."""
    empty = _bodies(grammar, _may_be_empty)
    starters = _bodies(grammar, lambda rule, found: _may_start_with_space(rule, found, empty))

    def takes_spaces(rule: Rule, found: set[int]) -> bool:
        return any(
            (isinstance(part, rules.Hidden) and part.body in found)
            or (isinstance(part, rules.Token | rules.Child) and _may_start_with_space(part, starters, empty))
            for part in rules.within(rule)
        )

    takers = _bodies(grammar, takes_spaces)
    return {child.symbol for child in grammar.children if child.body in takers}


def _bodies(grammar: Grammar, test: Callable[[Rule, set[int]], bool]) -> set[int]:
    """Those that pass a test which depends on the others that pass."""
    found: set[int] = set()
    while more := {number for number, body in enumerate(grammar.bodies) if number not in found and test(body, found)}:
        found |= more
    return found


def _may_be_empty(rule: Rule, empty: set[int]) -> bool:
    match rule:
        case rules.Seq(parts):
            return all(_may_be_empty(part, empty) for part in parts)
        case rules.Choice(parts):
            return any(_may_be_empty(part, empty) for part in parts)
        case rules.Repeat(part) | rules.Token(part):
            return _may_be_empty(part, empty)
        case rules.Hidden(body):
            return body in empty
    return isinstance(rule, rules.Layout)


def _may_start_with_space(rule: Rule, starters: set[int], empty: set[int]) -> bool:
    match rule:
        case rules.Chars():
            return rule.among(" ")
        case rules.Seq(parts):
            for part in parts:
                if _may_start_with_space(part, starters, empty):
                    return True
                if not _may_be_empty(part, empty):
                    break
        case rules.Choice(parts):
            return any(_may_start_with_space(part, starters, empty) for part in parts)
        case rules.Repeat(part) | rules.Token(part):
            return _may_start_with_space(part, starters, empty)
        case rules.Child(body=body) | rules.Hidden(body):
            return body in starters
    return False
