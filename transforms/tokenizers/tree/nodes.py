"""Items as a tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Item
from fimbeam.transforms.tokenizers.tree.rules import Symbol


@dataclass(eq=False, slots=True)
class Node:
    type: str
    named: bool
    """False for a keyword or punctuation."""
    children: "list[Node | str]" = field(default_factory=list, repr=False)
    """Nodes and the node's own text, in order."""
    complete: bool = False
    """It was reduced."""


def rebuild(items: Iterable[Item], symbols: Sequence[Symbol]) -> Node | None:
    """For the items of a valid prefix. None if there are none."""
    outside = Node("", True)
    path = [outside]
    for item in items:
        if isinstance(item, bytes):
            path[-1].children.append(item.decode(errors="replace"))
        elif item == REDUCE:
            path.pop().complete = True
        else:
            node = Node(symbols[item].name, symbols[item].named)
            path[-1].children.append(node)
            path.append(node)
    return next((root for root in outside.children if isinstance(root, Node)), None)
