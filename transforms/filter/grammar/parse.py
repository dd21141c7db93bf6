"""One grammar's reading of a file, with the places where it failed."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter

from tree_sitter import Node

from fimbeam.transforms.filter.grammar.languages import GRAMMARS, Grammar, parser_for, words


@dataclass(frozen=True)
class Parse:
    source: bytes
    language: str
    root: Node
    errors: list[tuple[int, int]]
    """The byte ranges of the outermost error nodes and missing tokens, in order."""
    strays: int
    """The nodes that the grammar could not place, and the tokens that it made up."""
    unclosed: int
    """How many more brackets and blocks open than close."""

    @property
    def grammar(self) -> Grammar:
        return GRAMMARS[self.language]

    def is_sound(self, span: tuple[int, int]) -> bool:
        """Whether the range neither overlaps nor borders on an error."""
        after = bisect_left(self.errors, span[0], key=itemgetter(1))
        return after == len(self.errors) or self.errors[after][0] > span[1]


def parse(source: bytes, language: str) -> Parse:
    """Visits only the paths that lead to errors: what parsed is in place, and its brackets match.

    Bytes in error nodes would be a poor measure, since one stray macro can wrap a whole file of sound functions.
    """
    root = parser_for(language).parse(source).root_node
    errors: list[tuple[int, int]] = []
    stray: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        children = node.children
        broken = [child for child in children if child.has_error or child.is_error]
        pending += reversed(broken)
        if node.is_error:
            stray.update([child.type for child in children if not child.is_extra] or [node.type])
        elif broken:
            continue
        else:
            missing[node.type if node.is_missing else ""] += 1  # The tree hides some tokens, such as line ends.
        if not errors or node.start_byte >= errors[-1][1]:
            errors.append(node.byte_range)
    opened = sum(stray[token] - missing[token] for token in words(GRAMMARS[language].openers))
    closed = sum(stray[token] - missing[token] for token in words(GRAMMARS[language].closers))
    return Parse(source, language, root, errors, stray.total() + missing.total(), opened - closed)
