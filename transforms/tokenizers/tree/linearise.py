"""Source code to items."""

import re
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node, Parser

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.syntax.guard import guarded
from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Alphabet, Item
from fimbeam.transforms.tokenizers.tree.wheel import Wheel, kinds, load

TIMEOUT_SECONDS = 120
_LAYOUT = re.compile(rb"(?>\s|\\\r?\n|\xef\xbb\xbf)*+")


@dataclass(frozen=True)
class Lineariser:
    wheel: Wheel
    alphabet: Alphabet

    def items(self, source: bytes) -> list[Item]:
        """Raises `Rejection`."""
        (answer,) = guarded(_linearise, [(self, source)], TIMEOUT_SECONDS)
        if isinstance(answer, Rejection):
            raise answer
        return answer


@cache
def _tables(lineariser: Lineariser) -> tuple[list[int | None], list[bytes | None], dict[int, int]]:
    """By the parser's kind, its symbol and the text that goes without saying; and by comment, its trailing twin."""
    symbols, theirs = lineariser.alphabet.symbols, kinds(lineariser.wheel)
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    return (
        [numbers.get(kind) if kind else None for kind in theirs],
        [kind.name.encode() if kind and not kind.named else None for kind in theirs],
        {comment: numbers[symbols[comment]._replace(trailing=True)] for comment in lineariser.alphabet.comments},
    )


def _linearise(lineariser: Lineariser, source: bytes) -> list[Item]:
    root = Parser(load(lineariser.wheel)).parse(source).root_node
    if root.has_error:
        raise Rejection("tree_syntax_error", f"line {_first_error(root).start_point.row + 1}")
    numbers, implied, trailing = _tables(lineariser)
    verbatim = lineariser.alphabet.verbatim
    symbol = numbers[root.kind_id]
    assert symbol is not None
    items: list[Item] = [symbol]
    add = items.append
    done = 0

    def own_text(end: int) -> None:
        """What lies outside every child is the node's: the tokens that the tree hides, and whitespace."""
        text = source[done:end]
        if keeps:
            add(text)
        elif not text.isspace() and not _LAYOUT.fullmatch(text):
            add(text.strip())

    stack = [(iter(root.children), len(source), symbol in verbatim)]
    while stack:
        children, parent_end, keeps = stack[-1]
        for node in children:
            kind = node.kind_id
            if (symbol := numbers[kind]) is None:
                continue
            start, end = node.byte_range
            if symbol in trailing and not keeps and node.is_extra and done and b"\n" not in source[done - 1 : start]:
                symbol = trailing[symbol]
            if start > done:
                own_text(start)
                done = start
            add(symbol)
            if inner := node.children:
                stack.append((iter(inner), end, keeps or symbol in verbatim))
                break
            if end > done:
                text, done = source[done:end], end
                if text == (fixed := implied[kind]):
                    pass
                elif keeps and fixed and text.removesuffix(fixed).isspace():
                    _put_before_opened(items, text.removesuffix(fixed))
                elif keeps or symbol in verbatim or not text.isspace():
                    add(text)
            add(REDUCE)
        else:
            if parent_end > done:
                own_text(parent_end)
                done = parent_end
            add(REDUCE)
            stack.pop()
    return items


def _put_before_opened(items: list[Item], whitespace: bytes) -> None:
    """Some lexers count the whitespace before punctuation as part of it, and so of the nodes that it begins."""
    place = len(items)
    while place > 1 and items[place - 1] != REDUCE and not isinstance(items[place - 1], bytes):
        place -= 1
    items.insert(place, whitespace)


def _first_error(node: Node) -> Node:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node
