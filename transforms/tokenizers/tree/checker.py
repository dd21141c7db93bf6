"""Follows a sequence id by id, for constrained decoding."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Item
from fimbeam.transforms.tokenizers.tree.automaton import Automaton, Lazy, Opening, State

# Linked, so that copying a checker costs nothing.
Stack = tuple[Opening, "Stack"] | None


class Choices:
    """Which symbols and pieces of text each state takes. All the checkers of a tokenizer share one."""

    def __init__(self, automaton: Automaton, items: Mapping[int, Item], symbol_ids: Sequence[int], size: int) -> None:
        self.automaton, self.items = automaton, items
        self._symbol_ids, self._size = symbol_ids, size
        self._bits = Lazy(self._find)

    def mask(self, state: State) -> NDArray[np.uint8]:
        return np.unpackbits(self._bits[state], count=self._size)

    @cached_property
    def _by_first_byte(self) -> dict[int, list[tuple[int, bytes]]]:
        groups = defaultdict(list)
        for index, item in self.items.items():
            if isinstance(item, bytes):
                groups[item[0]].append((index, item))
        return groups

    def _find(self, state: State) -> NDArray[np.uint8]:
        mask, dead = np.zeros(self._size, np.uint8), self.automaton.dead
        mask[[self._symbol_ids[symbol] for symbol in state.symbols]] = 1
        for byte, pieces in self._by_first_byte.items():
            if state.after_byte[byte] is not dead:
                mask[[index for index, piece in pieces if state.after_text(piece) is not dead]] = 1
        return np.packbits(mask)


class Checker:
    """Holds a valid prefix of a sequence: the start token if wanted, one tree, and then the end token if wanted."""

    def __init__(self, choices: Choices, roles: Mapping[str, int]) -> None:
        self._choices, self._roles = choices, roles
        self._state = choices.automaton.start
        self._stack: Stack = None
        self._started = self._ended = False

    @property
    def is_complete(self) -> bool:
        """Whether the root has been reduced."""
        return self._stack is None and bool(self._state.finished)

    def advance(self, ids: Iterable[int]) -> bool:
        """Appends the ids if that gives a valid prefix. Otherwise it returns False, and nothing changes."""
        items, automaton = self._choices.items, self._choices.automaton
        state, stack, started, ended = self._state, self._stack, self._started, self._ended
        for index in map(int, ids):
            item = items.get(index)
            if isinstance(item, bytes):
                state = state.after_text(item)
            elif item is not None and item != REDUCE:
                opening = state.opening[item]
                state, stack = opening.inside, (opening, stack)
            elif item == REDUCE and stack:
                state, stack = stack[0].after[state.finished], stack[1]
            elif index == self._roles["end"] and not stack and state.finished and not ended:
                ended = True
            elif index != self._roles["start"] or started:
                return False
            if state is automaton.dead:
                return False
            started = True
        self._state, self._stack, self._started, self._ended = state, stack, started, ended
        return True

    def allowed(self) -> Ids:
        """The ids that may come next, in ascending order."""
        mask = self._choices.mask(self._state)
        if self._state.finished and not self._ended:
            mask[self._roles["reduce" if self._stack else "end"]] = 1
        if not self._started:
            mask[self._roles["start"]] = 1
        return np.flatnonzero(mask).astype(np.int32)

    def copy(self) -> Self:
        """An independent checker at the same place, for beam search."""
        return copy.copy(self)
