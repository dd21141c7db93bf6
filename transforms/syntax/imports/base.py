"""A repository as imports see it, and what each language says about its imports."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from posixpath import commonpath
from typing import ClassVar

Sources = Callable[[], Iterable[tuple[str, list[str]]]]
"""Gives the path and the scanned imports of each of a repo's files in one language."""


class Tree:
    """What can be imported: a file, named by its path, or a package, named like `folder/*.go`.

    Names begin with a slash and the repo's own name, since imports often spell that too. Nothing says where a source
    root is, so most look-ups go by how a name ends.
    """

    def __init__(self, top: str, units: dict[str, list[int]]) -> None:
        self.top = top
        self.units = units
        """The numbers of each name's files."""
        self._endings: dict[str, list[str]] = {}

    def first(self, names: Iterable[str]) -> str | None:
        return next(filter(self.units.__contains__, names), None)

    def ending(self, suffix: str) -> list[str]:
        """The names whose last components are the suffix, sorted."""
        if suffix in self._endings:
            return self._endings[suffix]
        key = suffix[::-1]
        # "0" is the character after the slash.
        found = self._backwards[bisect_left(self._backwards, f"{key}/") : bisect_left(self._backwards, f"{key}0")]
        found = sorted(name[::-1] for name in found)
        if len(found) > 1:
            self._endings[suffix] = found
        return found

    def find(self, suffixes: Iterable[str], importer: str) -> str | None:
        """The name nearest to the importer, with the first suffix that any name has."""
        return nearest(next(filter(None, map(self.ending, suffixes)), []), importer)

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(name[::-1] for name in self.units)


class Language(ABC):
    """One is made for each repo that has files in the language."""

    reexports: ClassVar[tuple[str, ...]] = ()
    """What a file's path or text has if it hands on names that it imports."""

    def __init__(self, tree: Tree, sources: Sources) -> None:
        self.tree = tree

    @staticmethod
    @abstractmethod
    def scan(text: str) -> Iterable[str]:
        """The file's imports, each as one line that only `resolve` needs to understand."""

    @staticmethod
    def package(path: str, imports: str) -> str | None:
        """The package that the file is imported with, where a whole folder can be imported."""
        return None

    @abstractmethod
    def resolve(self, path: str, line: str) -> Iterable[str | None]:
        """The tree's names for what the line imports, with None for what is not in the repo."""


def nearest(names: list[str], importer: str) -> str | None:
    """Of sorted names, one that shares the most folders with the importer."""
    if len(names) < 2:
        return names[0] if names else None
    place = bisect_left(names, importer)
    neighbours = names[max(place - 1, 0) : place + 1]
    return max(neighbours, key=lambda name: (commonpath([name, importer]).count("/"), -len(name)))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """From the file's own folder up to the repo's."""
    while path := folder_of(path):
        yield path
