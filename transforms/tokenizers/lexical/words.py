"""Finds the strings and comments again among decoded words, which do not show where a lexer's token ends."""

from bisect import bisect_left
from itertools import accumulate


class Joined:
    """The words as one text, in which a lexer's own patterns can look for the end of a literal.

    The joint is empty for processed literals, whose real spaces are all markers, and a space for the others.
    """

    def __init__(self, words: list[str], joint: str) -> None:
        self.text = joint.join(words)
        self._joint = len(joint)
        self.starts = list(accumulate((len(word) + len(joint) for word in words), initial=0))

    def take(self, index: int, end: int) -> tuple[str, int]:
        """The text from this word to the end of the one that reaches offset `end`, and the next word's index.

        An end of -1, for a literal that is cut off, takes all that is left.
        """
        after = len(self.starts) - 1 if end < 0 else bisect_left(self.starts, end + self._joint, index + 1)
        return self.text[self.starts[index] : self.starts[after] - self._joint], after

    def take_through(self, index: int, closing: str, skip: int = 0) -> tuple[str, int]:
        """`take`, to the end of the first `closing` that follows the word's first `skip` characters."""
        found = self.text.find(closing, self.starts[index] + skip)
        return self.take(index, -1 if found < 0 else found + len(closing))
