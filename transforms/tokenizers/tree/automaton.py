"""The grammar as a deterministic pushdown automaton, whose states are made as sequences reach them.

Opening a node pushes an `Opening`, and `REDUCE` pops it. Hidden rules call each other inside one node, and may
recur, so a state is a set of Earley items. An item's origin holds only the callers that it can return to, so that
equal situations are one state, however long the sequence.
"""

import sys
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, TypeVar

from fimbeam.transforms.tokenizers.tree.alphabet import Alphabet
from fimbeam.transforms.tokenizers.tree.grammar import Grammar
from fimbeam.transforms.tokenizers.tree.network import Body, End, Gap, Joint, Network, Open, Step
from fimbeam.transforms.tokenizers.tree.rules import Chars

K = TypeVar("K")
V = TypeVar("V")
Callers = frozenset[tuple[Body, Step, "Origin"]]
Origin = Callers | Literal["node", "here"]
Thread = tuple[Step, Origin, Joint]
_LOCK = threading.RLock()


class Lazy(dict[K, V]):
    """A table that fills itself, and costs only a look-up once it has."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        with _LOCK:
            return self.setdefault(key, self._make(key))


class State:
    """A place inside one node. Whatever the grammar forbids leads to `Automaton.dead`."""

    def __init__(
        self, automaton: "Automaton", threads: frozenset[Thread], ends: frozenset[tuple[Body, Joint]], begun: bytes
    ) -> None:
        self._automaton, self._threads, self._begun = automaton, threads, begun
        self.finished = frozenset(body for body, _ in ends)
        """The bodies that the node matches if it is reduced here."""
        self.ends_line = bool(ends) and all(joint == Joint.LINE for _, joint in ends)
        self.text_joint = min((joint for step, _, joint in threads if type(step.action) is Chars), default=Joint.SPACE)
        self.symbols = {step.action.symbol for step, _, _ in threads if isinstance(step.action, Open)}
        """Those that may open here."""
        self.after_byte = Lazy(self._read)
        self.opening = Lazy(self._open)

    def after_text(self, text: bytes) -> "State":
        state = self
        for byte in text:
            state = state.after_byte[byte]
        return state

    def _read(self, byte: int) -> "State":
        """A piece of text may end inside a character, which is then judged by what it could still become."""
        begun = self._begun + bytes([byte])
        threads = [
            (step, origin, Joint.NONE)
            for step, origin, _ in self._threads
            if isinstance(step.action, Chars) and _may_become(begun, step.action)
        ]
        if threads and len(_starting_with(begun)) > 1:
            return self._automaton.states[frozenset(threads), frozenset(), begun]
        return self._automaton.settle((step.then[0], origin, joint) for step, origin, joint in threads)

    def _open(self, symbol: int) -> "Opening":
        ways = [
            (step.action, (step.then[0], origin, joint))
            for step, origin, joint in self._threads
            if isinstance(step.action, Open) and step.action.symbol == symbol
        ]
        return Opening(self._automaton, ways)


class Opening:
    """A child that has begun: the state inside it, and the parent's state for each way in which it may finish."""

    def __init__(self, automaton: "Automaton", ways: list[tuple[Open, Thread]]) -> None:
        self.inside = automaton.starts[frozenset(way.body for way, _ in ways)]
        self.joint = min((joint for _, (_, _, joint) in ways), default=Joint.SPACE)
        self.after: Lazy[frozenset[Body], State] = Lazy(
            lambda finished: automaton.settle(
                (step, origin, joint if way.is_comment else Joint.NONE)
                for way, (step, origin, joint) in ways
                if way.body in finished
            )
        )


class Automaton:
    def __init__(self, grammar: Grammar, alphabet: Alphabet) -> None:
        self._grammar = grammar
        self._network = network = Network(grammar, alphabet)
        self.states: Lazy[tuple[frozenset[Thread], frozenset[tuple[Body, Joint]], bytes], State]
        self.states = Lazy(lambda key: State(self, *key))
        self.starts: Lazy[frozenset[Body], State]
        self.starts = Lazy(lambda bodies: self.settle((network.entry(body), "node", Joint.START) for body in bodies))
        self.stray = Lazy(self._stray)
        """By symbol: how to go on with a node whose parent is unknown."""
        self._callers: dict[Callers, Callers] = {}
        self.dead = self.settle([])
        file = Body(-1, False)
        root = Step(file, network.opening(grammar.root, False), (Step(file, End()),))
        self.start = self.settle([(root, "node", Joint.NONE)])

    def settle(self, seeds: Iterable[Thread]) -> State:
        """The state in which every thread has run on to where it needs the next item."""
        pending, seen = list(seeds), set()
        reading: list[Thread] = []
        ends: set[tuple[Body, Joint]] = set()
        forbidden: set[Body] = set()
        waiting: dict[Body, set[tuple[Step, Origin]]] = defaultdict(set)
        returned: dict[Body, set[Joint]] = defaultdict(set)
        while pending:
            step, origin, joint = thread = pending.pop()
            if thread in seen:
                continue
            seen.add(thread)
            match step.action:
                case Chars() | Open():
                    reading.append(thread)
                case Body() as callee:
                    waiting[callee].add((step.then[0], origin))
                    pending.append((self._network.entry(callee), "here", joint))
                    pending += [(step.then[0], origin, last) for last in returned[callee]]
                case Gap(filling) if joint != Joint.START:
                    joint = joint if step.owner.verbatim else max(joint, Joint.SPACE)
                    pending += [(filling, origin, joint), (step.then[0], origin, joint)]
                case Joint() as least:
                    pending.append((step.then[0], origin, max(joint, least)))
                case End(forbidden=True):
                    forbidden.add(step.owner)
                case End() if isinstance(origin, frozenset):
                    callers = ((then, home) for callee, then, home in origin if callee == step.owner)
                    pending += [(then, origin if home == "here" else home, joint) for then, home in callers]
                case End() if origin == "here":
                    returned[step.owner].add(joint)
                    pending += [(then, home, joint) for then, home in waiting[step.owner]]
                case End():
                    ends.add((step.owner, joint))
                case _:
                    pending += [(then, origin, joint) for then in step.then]
        origins = Lazy[Body, Callers](lambda body: self._callers_of(body, waiting))
        threads = (
            (step, origins[step.owner] if origin == "here" else origin, joint) for step, origin, joint in reading
        )
        return self.states[frozenset(threads), frozenset(end for end in ends if end[0] not in forbidden), b""]

    def _callers_of(self, body: Body, waiting: dict[Body, set[tuple[Step, Origin]]]) -> Callers:
        callees = [body]
        for callee in callees:
            callees += {then.owner for then, origin in waiting[callee] if origin == "here"}.difference(callees)
        callers = frozenset((callee, then, origin) for callee in callees for then, origin in waiting[callee])
        return self._callers.setdefault(callers, callers)

    def _stray(self, symbol: int) -> Opening:
        opening = Opening(self, [])
        ways = (self._network.opening(child, False) for child in self._grammar.children)
        opening.inside = self.starts[frozenset(way.body for way in ways if way.symbol == symbol)]
        return opening


@lru_cache(maxsize=1 << 16)
def _may_become(begun: bytes, chars: Chars) -> bool:
    return chars.among(_starting_with(begun))


@lru_cache(maxsize=1 << 12)
def _starting_with(begun: bytes) -> str:
    """Every character whose UTF-8 starts with these bytes. That encoding sorts as the code points do."""
    points = range(sys.maxunicode + 1)

    def start(point: int) -> bytes:
        return chr(point).encode(errors="surrogatepass")[: len(begun)]

    found = points[bisect_left(points, begun, key=start) : bisect_right(points, begun, key=start)]
    return "".join(chr(point) for point in found if not 0xD800 <= point <= 0xDFFF)
