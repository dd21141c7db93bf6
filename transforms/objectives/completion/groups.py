"""Cuts a repo into groups that one task can hold: files that get holes, with those that may be their context.

It never sees their text. A small repo has a group for each language, and a large one for each run of folders.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import dirname
from typing import NamedTuple

from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.objectives.repos.order import Listing
from fimbeam.transforms.syntax.imports.links import LANGUAGES, Links
from fimbeam.transforms.syntax.imports.reach import Reach

GROUP_HOLES = 6000
"""More are made by several tasks."""
_RUN_BYTES = 8 * MIB
_OUTSIDE_BYTES = 2 * MIB
_FILE_BYTES = 4 * KIB
"""What a file weighs in its run beside its text."""


class Group(NamedTuple):
    """Files are known by their numbers in the listing."""

    own: dict[int, list[int]]
    """Those that get holes, each with the files that it imports."""
    library: list[int]


def groups_of(files: Listing, holes: Sequence[int], reexports: Sequence[bool]) -> Iterator[Group]:
    if not any(holes):
        return
    imports = Reach(Links(files.repo, files.path, files.language, files.imports), reexports)
    by_family = defaultdict(list)
    for number in sorted(range(len(holes)), key=lambda number: dirname(files.path[number])):
        language = files.language[number]
        by_family[LANGUAGES.get(language, language)].append(number)
    for family in by_family.values():
        for split in sorted({files.split[number] for number in family if holes[number]}):
            # A held-out file may see the whole repo, as it would in an editor. A training file sees no held-out one.
            visible = [number for number in family if split != "train" or files.split[number] == split]
            usable = set(visible)
            for run in _runs(files, visible):
                own = [number for number in run if holes[number] and files.split[number] == split]
                group = _with_imports(files, run, {number: imports.of(number, usable) for number in own})
                yield from _by_holes(group, holes)


def _runs(files: Listing, numbers: list[int]) -> Iterator[list[int]]:
    """Of about equal size. One ends with a folder, unless that is very large."""
    sizes = [files.size[number] + _FILE_BYTES for number in numbers]
    even = sum(sizes) / math.ceil(sum(sizes) / _RUN_BYTES)
    run: list[int] = []
    size, folder = 0, ""
    for number, own_size in zip(numbers, sizes, strict=True):
        last_folder, folder = folder, dirname(files.path[number])
        if size >= (even * 1.5 if folder == last_folder else even):
            yield run
            run, size = [], 0
        run.append(number)
        size += own_size
    yield run


def _with_imports(files: Listing, run: list[int], imports: dict[int, list[int]]) -> Group:
    """Where the imports from outside the run are too large, those come along that serve most for their size."""
    library, left = set(run), _OUTSIDE_BYTES
    demand: dict[int, float] = defaultdict(float)
    for imported in imports.values():
        for rank, number in enumerate(imported):
            if number not in library:
                demand[number] += 1 / (rank + 4)
    for number in sorted(demand, key=lambda number: files.size[number] / demand[number]):
        if files.size[number] <= left:
            library.add(number)
            left -= files.size[number]
    own = {number: list(filter(library.__contains__, imported)) for number, imported in imports.items()}
    return Group(own, sorted(library))


def _by_holes(group: Group, holes: Sequence[int]) -> Iterable[Group]:
    shares: dict[int, dict[int, list[int]]] = defaultdict(dict)
    drawn = 0
    for number, imported in group.own.items():
        shares[drawn // GROUP_HOLES][number] = imported
        drawn += holes[number]
    return (Group(own, group.library) for own in shares.values())
