"""Puts a repo's files in order, and cuts the order into groups that one task can hold. It never sees their text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.syntax.imports.links import Links

RECORD_BYTES = 500
"""What a file weighs in its group beside its text."""
_BYTES_PER_TOKEN = 6
"""More than code has, so that a file of more bytes than this to each token of a row is too long to be context."""
_CANDIDATES = 256
"""The imported files that are considered as a file's context, however large the packages that it imports."""


class Listing(NamedTuple):
    """One repo's kept files, sorted by path, with a list for each of their facts."""

    repo: str
    id: Sequence[str]
    path: Sequence[str]
    language: Sequence[str]
    size: Sequence[int]
    split: Sequence[str]
    imports: Sequence[str]


@dataclass
class Group:
    """Files of one repo and split, by their numbers in the listing."""

    own: dict[int, list[int]] = field(default_factory=dict)
    """Those whose examples it makes, each with the files that may be its context."""
    places: dict[int, int] = field(default_factory=dict)
    """For every file whose text it needs, the place in the repo's order."""
    size: int = 0


def group_bytes(spec: ExampleSpec) -> int:
    """A group's end is an example's end too, so a group is many rows long."""
    return min(max(64 * spec.examples.sequence_length, MIB), 32 * MIB)


def groups_of(files: Listing, spec: ExampleSpec, most_bytes: int) -> Iterator[Group]:
    settings, count = spec.repo, len(files.id)
    links = Links(files.repo, files.path, files.language, files.imports) if settings.reads_imports else None
    if links and settings.order == "dependencies":
        order = dependency_order(links, count)
    elif settings.order == "random":
        order = sorted(range(count), key=lambda number: hash64(spec.seed, "order", files.id[number]))
    else:
        order = list(range(count))
    places = {number: place for place, number in enumerate(order)}
    row_bytes = spec.examples.sequence_length * _BYTES_PER_TOKEN
    for split in sorted(set(files.split)):
        group = Group()
        for number in (number for number in order if files.split[number] == split):
            if group.size >= most_bytes:
                yield group
                group = Group()
            context = _context(files, links, number, row_bytes) if links and settings.mode == "cross_file" else []
            group.own[number] = context
            for needed in (number, *context):
                if needed not in group.places:
                    group.size += files.size[needed] + RECORD_BYTES
                    group.places[needed] = places[needed]
        yield group


def dependency_order(links: Links, count: int) -> list[int]:
    """Depth first, so a file comes soon after what it imports. It precedes one only if that leads back to it."""
    # All who import a package share one pass over its files, so the walk is linear however many they are.
    unvisited = {name: iter(numbers) for name, numbers in links.units.items()}
    seen, order = bytearray(count), []
    stack: list[tuple[int, Iterator[int]]] = [(-1, iter(range(count)))]
    while stack:
        number = next((number for number in stack[-1][1] if not seen[number]), None)
        if number is None:
            order.append(stack.pop()[0])
        else:
            seen[number] = True
            stack.append((number, chain.from_iterable(map(unvisited.__getitem__, links.of(number)))))
    return order[:-1]


def _context(files: Listing, links: Links, importer: int, row_bytes: int) -> list[int]:
    """Imported files that could fit the row, with some to spare. A package gives one file at each turn."""
    turns = zip_longest(*(links.units[name] for name in links.of(importer)))
    imported = (number for turn in turns for number in turn if number is not None)
    chosen, left = [], 2 * row_bytes
    for number in dict.fromkeys(islice(imported, _CANDIDATES)):
        usable = files.id[number] != files.id[importer] and files.split[number] == files.split[importer]
        if usable and 0 < files.size[number] <= min(row_bytes, left):
            chosen.append(number)
            left -= files.size[number]
    return chosen
