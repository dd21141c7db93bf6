"""Samples a file's nodes and runs of siblings, without a walk over its whole tree."""

from collections.abc import Iterable, Iterator
from functools import cache

import xxhash
from tree_sitter import Node

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.syntax.definitions import definitions
from fimbeam.transforms.syntax.outline import pack_rows
from fimbeam.transforms.syntax.parse import Parse, Span

BYTES_PER_DRAW = 1000
MIN_DRAWS = 8
MAX_SPAN = 2048
MAX_DEPTH = 1000
_DRAWS_PER_PROBE = 64


def outline_of(parsed: Parse) -> bytes:
    """The packed `Outline`."""
    breaks, functions = definitions(parsed)
    tables: list[Iterable[tuple[int, ...]]] = [zip(breaks), *_sample(parsed), functions]
    if parsed.root.end_byte > (size := len(parsed.source)):
        # The parser was given a line end that the text lacks.
        tables = [{tuple(min(offset, size) for offset in row) for row in table if row[0] < size} for table in tables]
    return pack_rows(*map(sorted, tables))


def _sample(parsed: Parse) -> tuple[Iterable[Span], Iterable[Span]]:
    """Each random range gives the lowest node around it, and the run of that node's children that fits it best.

    A node's chance of holding a range grows with its size. Comments are prose, which random spans serve as well.
    """
    nodes, siblings = set(), set()
    lowest_around, whole = parsed.root.named_descendant_for_byte_range, parsed.root.byte_range
    for start, end in _ranges(parsed):
        node = lowest_around(start, end)
        if node is None or "comment" in node.type:
            continue
        span = node.byte_range
        if (first := node.first_named_child_for_byte(start)) is not None:
            run = first.byte_range
            if span[1] - span[0] > MAX_SPAN and not first.is_extra:
                span = run
            if end > run[1]:
                run = run[0], max(_run_end(node, end), run[1])
            if 0 < run[1] - run[0] <= MAX_SPAN:
                siblings.add(run)
        if 0 < span[1] - span[0] <= MAX_SPAN and span != whole:
            nodes.add(span)
    if parsed.errors:
        return filter(parsed.is_sound, nodes), filter(parsed.is_sound, siblings)
    return nodes, siblings


def _ranges(parsed: Parse) -> Iterator[Span]:
    """One in each stretch of the file, so that no chunk goes without. Short ones are the likelier."""
    size = len(parsed.source)
    count = max(size // BYTES_PER_DRAW, MIN_DRAWS)
    stretch, longest = size / count, min(size, MAX_SPAN) / 4
    draws = _draws()
    first = xxhash.xxh3_64_intdigest(parsed.source) % len(draws)
    too_deep = False
    for number in range(count):
        place, length = draws[(first + number) % len(draws)]
        start = int((number + place) * stretch)
        if number % _DRAWS_PER_PROBE == _DRAWS_PER_PROBE - 1:
            too_deep = _is_too_deep(parsed.root, start)
        if not too_deep:
            yield start, start + 1 + int(longest * length)


@cache
def _draws() -> list[tuple[float, float]]:
    """One table for all files, each of which enters it at the hash of its text: a fresh draw costs half a look-up."""
    pairs = Draws("outline").uniforms(2 * 4096).reshape(-1, 2).tolist()
    return [(place, length * length * length) for place, length in pairs]


def _is_too_deep(root: Node, offset: int) -> bool:
    """A look-up costs the tree's depth, and in a sum of 100,000 terms that would make sampling quadratic."""
    cursor = root.walk()
    return all(cursor.goto_first_child_for_byte(offset) is not None for _ in range(MAX_DEPTH))


def _run_end(parent: Node, end: int) -> int:
    """The end of the last child of which the range covers at least half."""
    last = parent.first_named_child_for_byte(end - 1)
    if last is None:
        last = parent.named_child(parent.named_child_count - 1)
    elif last.start_byte + last.end_byte > 2 * end:
        last = last.prev_named_sibling or last
    return last.end_byte if last else 0
