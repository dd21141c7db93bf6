"""Reads a file's outline off its tree, without a walk over the whole of it."""

from collections.abc import Iterable

import numpy as np
import xxhash
from tree_sitter import Node, TreeCursor

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.filter.grammar.definitions import definitions
from fimbeam.transforms.filter.grammar.outline import Outline, Table
from fimbeam.transforms.filter.grammar.parse import Parse

BYTES_PER_SAMPLE = 700
MIN_SAMPLES = 8
MAX_SPAN = 2048
MAX_DEPTH = 64

Span = tuple[int, int]


def outline_of(parsed: Parse) -> Outline:
    breaks, functions = definitions(parsed)
    nodes, siblings = _sample(parsed)
    return Outline(
        _table({(start,) for start in breaks}, 1), _table(nodes, 2), _table(siblings, 2), _table(functions, 6)
    )


def _sample(parsed: Parse) -> tuple[set[Span], set[Span]]:
    """Each draw is a byte. The nodes that hold it are the choices, so a node's chance grows with its size."""
    size = len(parsed.source)
    count = max(MIN_SAMPLES, size // BYTES_PER_SAMPLE)
    draws = Draws("outline", xxhash.xxh3_64_intdigest(parsed.source)).uniforms(3 * count).reshape(count, 3).tolist()
    root = parsed.root
    cursor = root.walk()
    nodes, siblings = set(), set()
    for number, (place, level, length) in enumerate(draws):
        # One draw in each stretch of the file, so that no chunk goes without.
        point = int((number + place) * size / count)
        cursor.reset(root)
        holders, parent = _holders(cursor, point)
        if holders:
            nodes.add(holders[int(level * len(holders))].byte_range)
            end = point + 1 + int(length * length * min(size, MAX_SPAN) / 2)
            lowest = next((node for node in holders if node.end_byte >= end), parent)
            if run := _run(lowest, point, end):
                siblings.add(run)
    if parsed.errors:
        return set(filter(parsed.is_sound, nodes)), set(filter(parsed.is_sound, siblings))
    return nodes, siblings


def _holders(cursor: TreeCursor, point: int) -> tuple[list[Node], Node]:
    """The named nodes of at most `MAX_SPAN` bytes around the token at `point`, lowest first, and the node above."""
    depth = 0
    while depth < MAX_DEPTH and cursor.goto_first_child_for_byte(point) is not None:
        depth += 1
    holders: list[Node] = []
    inner = 0
    while (node := cursor.node) and cursor.goto_parent():
        size = node.end_byte - node.start_byte
        if size > MAX_SPAN:
            break
        if node.is_extra:
            return [], node  # Comments are prose, which random spans serve as well.
        if size > inner and node.is_named:
            holders.append(node)
            inner = size
    assert node
    return holders, node


def _run(parent: Node, start: int, end: int) -> Span | None:
    """The children that best cover the range: those that it meets, less a last one that it only grazes."""
    first = parent.first_named_child_for_byte(start)
    if not first:
        return None
    last = parent.first_named_child_for_byte(end - 1)
    if last is None:
        last = parent.named_child(parent.named_child_count - 1)
    elif last.start_byte + last.end_byte > 2 * end and last != first:
        last = last.prev_named_sibling or last
    return (first.start_byte, last.end_byte) if 0 < last.end_byte - first.start_byte <= MAX_SPAN else None


def _table(rows: Iterable[tuple[int, ...]], width: int) -> Table:
    return np.array(sorted(rows), np.int32).reshape(-1, width)
