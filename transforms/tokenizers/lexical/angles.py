"""Tells the `>>` that closes two lists of type arguments from the one that shifts."""

from typing import ClassVar

# It bounds the length of a rejoined token.
_DEEPEST = 64


class Angles:
    """Counts the `<` that are open in this statement and bracket.

    Lexing splits a `>>` and decoding rejoins it by the same count, so a comparison that is miscounted does no harm.
    """

    WATCHED: ClassVar = frozenset("<>(){};")

    def __init__(self) -> None:
        self.open = 0
        self._outer: list[int] = []

    def see(self, token: str, previous: str) -> None:
        if token == "<":
            compares = previous in (")", "]", "operator") or "0" <= previous[:1] <= "9"
            self.open = min(self.open + (not compares), _DEEPEST)
        elif token == ">":
            self.open = max(self.open - 1, 0)
        elif token in "({":
            self._outer.append(self.open)
            self.open = 0
        else:
            self.open = self._outer.pop() if token != ";" and self._outer else 0
