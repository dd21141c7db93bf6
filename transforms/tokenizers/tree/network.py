"""Each rule as a nondeterministic automaton, built when it is first needed."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from fimbeam.transforms.tokenizers.tree import rules
from fimbeam.transforms.tokenizers.tree.alphabet import Alphabet
from fimbeam.transforms.tokenizers.tree.grammar import Grammar
from fimbeam.transforms.tokenizers.tree.rules import Rule


class Joint(IntEnum):
    """What the grammar puts between one token and the next. The greater prevails."""

    START = 0
    """The node has no token yet, so its parent decides."""
    NONE = 1
    SPACE = 2
    GLUE = 3
    LINE = 4


class Body(NamedTuple):
    number: int
    verbatim: bool


class Open(NamedTuple):
    symbol: int
    body: Body
    is_comment: bool


class Gap(NamedTuple):
    """Where comments and whitespace may stand."""

    filling: "Step"


class End(NamedTuple):
    forbidden: bool = False


@dataclass(eq=False, slots=True)
class Step:
    """A place in a body: what happens there, and the places that follow."""

    owner: Body
    action: rules.Chars | Open | Body | Gap | Joint | End | None
    then: tuple["Step", ...] = ()


class Network:
    def __init__(self, grammar: Grammar, alphabet: Alphabet) -> None:
        self._grammar = grammar
        self._alphabet = alphabet
        self._numbers = {symbol: number for number, symbol in enumerate(alphabet.symbols)}
        self._entries: dict[Body, Step] = {}

    def opening(self, child: rules.Child, verbatim: bool, is_comment: bool = False) -> Open:
        symbol = self._numbers[child.symbol]
        return Open(symbol, Body(child.body, verbatim or symbol in self._alphabet.verbatim), is_comment)

    def entry(self, body: Body) -> Step:
        if body not in self._entries:
            rule, end = self._grammar.bodies[body.number], Step(body, End())
            if body.number == self._grammar.root.body:
                self._entries[body] = Step(body, Joint.NONE, (self._build(rule, self._gap(end)),))
            else:
                self._entries[body] = self._build(rule, end)
        return self._entries[body]

    def _build(self, rule: Rule, then: Step) -> Step:
        owner = then.owner
        match rule:
            case rules.Chars():
                return Step(owner, rule, (then,))
            case rules.Seq(parts):
                for part in reversed(parts):
                    then = self._build(part, then)
                return then
            case rules.Choice(parts):
                return Step(owner, None, tuple(self._build(part, then) for part in parts))
            case rules.Repeat(part):
                again = Step(owner, None)
                again.then = (self._build(part, again), then)
                return again.then[0]
            case rules.Hidden(body):
                return Step(owner, Body(body, owner.verbatim), (then,))
            case rules.Reserved(part):
                return self._build(part, Step(owner, End(forbidden=True)))
            case rules.Layout(part) if owner.verbatim:
                return self._gap(self._build(rules.optional(part), Step(owner, Joint.NONE, (then,))))
            case rules.Layout(_, breaks_line):
                return self._gap(Step(owner, Joint.LINE if breaks_line else Joint.NONE, (then,)))
            case rules.Token(part):
                # A scanner's token may have no text, and has been passed all the same.
                first = self._build(part, Step(owner, Joint.NONE, (then,)))
            case rules.Child():
                first = Step(owner, self.opening(rule, owner.verbatim), (then,))
        return Step(owner, Joint.GLUE, (first,)) if rule.immediate and not owner.verbatim else self._gap(first)

    def _gap(self, then: Step) -> Step:
        owner = then.owner
        gap, comments = Step(owner, None, (then,)), self._grammar.comments
        if not owner.verbatim:
            comments = comments + [rules.Child(child.symbol._replace(trailing=True), child.body) for child in comments]
        fillings = [Step(owner, self.opening(child, owner.verbatim, is_comment=True), (gap,)) for child in comments]
        if owner.verbatim:
            fillings.append(self._build(self._grammar.whitespace, gap))
        gap.action = Gap(Step(owner, None, tuple(fillings)))
        return gap
