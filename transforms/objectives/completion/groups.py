"""Cuts a repo into groups that one task can hold: files that get holes, with those that may be their context.

It never sees their text. A small repo has a group for each language, and a large one for each run of folders.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from posixpath import dirname
from typing import NamedTuple

from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.objectives.repos.order import Listing
from fimbeam.transforms.syntax.imports.links import LANGUAGES, Links

GROUP_BYTES = 6 * MIB
"""A group ends with the first folder that takes it past this, or inside a folder at twice as much."""
GROUP_HOLES = 2000
"""More are made by several tasks."""
_FILE_BYTES = 4 * KIB
"""What a file weighs beside its text."""
_IMPORTED_FILES, _IMPORTED_BYTES = 256, 2 * MIB


class Group(NamedTuple):
    """Files are known by their numbers in the listing."""

    own: dict[int, list[int]]
    """Those that get holes, each with the files that it imports."""
    library: list[int]


def groups_of(files: Listing, holes: Sequence[int], reexports: Sequence[bool]) -> Iterator[Group]:
    if not any(holes):
        return
    imports = _Imports(files, reexports)
    by_family = defaultdict(list)
    for number in sorted(range(len(holes)), key=lambda number: dirname(files.path[number])):
        language = files.language[number]
        by_family[LANGUAGES.get(language, language)].append(number)
    for family in by_family.values():
        for split in sorted({files.split[number] for number in family if holes[number]}):
            # A held-out file may see the whole repo, as it would in an editor. A training file sees no held-out one.
            visible = [number for number in family if split != "train" or files.split[number] == split]
            own = {number for number in visible if holes[number] and files.split[number] == split}
            for group in _runs(files, visible, own, imports):
                yield from _by_holes(group, holes)


class _Imports:
    def __init__(self, files: Listing, reexports: Sequence[bool]) -> None:
        self._files = files
        self._reexports = reexports
        self._links = Links(files.repo, files.path, files.language, files.imports)
        self._direct = lru_cache(4096)(self._find_direct)

    def of(self, importer: int, visible: set[int]) -> list[int]:
        """The nearest first: what the file imports, then what those files hand on, and so on."""
        found, seen, left = [], {importer}, _IMPORTED_BYTES
        waiting = deque([importer])
        while waiting and len(found) < _IMPORTED_FILES:
            for number in self._direct(waiting.popleft()):
                if number not in seen and number in visible and self._files.size[number] <= left:
                    seen.add(number)
                    found.append(number)
                    left -= self._files.size[number]
                    if self._reexports[number]:
                        waiting.append(number)
        return found

    def _find_direct(self, number: int) -> list[int]:
        units = map(self._links.units.__getitem__, self._links.of(number))
        return list(islice(chain.from_iterable(units), _IMPORTED_FILES))


def _runs(files: Listing, visible: list[int], own: set[int], imports: _Imports) -> Iterator[Group]:
    usable = set(visible)
    importers: dict[int, list[int]] = {}
    library: set[int] = set()
    size, folder = 0, ""
    for number in visible:
        last_folder, folder = folder, dirname(files.path[number])
        if size >= (2 * GROUP_BYTES if folder == last_folder else GROUP_BYTES):
            yield Group(importers, sorted(library))
            importers, library, size = {}, set(), 0
        if number in own:
            importers[number] = imports.of(number, usable)
        new = {number, *importers.get(number, ())} - library
        library |= new
        size += sum(files.size[other] + _FILE_BYTES for other in new)
    yield Group(importers, sorted(library))


def _by_holes(group: Group, holes: Sequence[int]) -> Iterable[Group]:
    shares: dict[int, dict[int, list[int]]] = defaultdict(dict)
    drawn = 0
    for number, imported in group.own.items():
        shares[drawn // GROUP_HOLES][number] = imported
        drawn += holes[number]
    return (Group(own, group.library) for own in shares.values())
