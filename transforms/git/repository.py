"""The stored files of a repository's commits. No checkout is made, so no filter or attribute changes them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cache, lru_cache
from typing import IO, Any, NamedTuple, Self

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.command import UNCONFIGURED, conversation, streamed

FOLDER, LINK, SUBMODULE = "40000", "120000", "160000"
"""The modes that are not those of a plain file."""
MOST_FILES, DEEPEST = 10_000_000, 200
"""A few small trees that name each other can stand for billions of files."""
WHOLE_CLONE = "Give its URL, or clone it again without --filter"
_REMEMBERED = 4096


class Unusable(Exception):
    """A repository cannot be reached or read."""

    def __init__(self, cause: str, remedy: str, may_pass: bool = False) -> None:
        super().__init__(cause, remedy, may_pass)
        self.cause, self.remedy, self.may_pass = cause, remedy, may_pass


class Entry(NamedTuple):
    mode: str
    hash: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (FOLDER, LINK, SUBMODULE)


class Repository(ExitStack):
    def __init__(self, folder: str, tip: str) -> None:
        super().__init__()
        self.tip = tip
        """The commit that was asked for."""
        self.is_shallow = os.path.exists(os.path.join(folder, "shallow"))
        self._variables = UNCONFIGURED | {"GIT_DIR": folder}
        self._entry = re.compile(rb"0*(\d+) ([^\0]*)\0(.{%d})" % (len(tip) // 2), re.DOTALL)
        self.entries = lru_cache(_REMEMBERED)(self._entries)
        self.size = lru_cache(_REMEMBERED)(self._size)

    def __enter__(self) -> Self:
        self._sizes, self._contents = (
            self.enter_context(conversation("cat-file", mode, variables=self._variables))
            for mode in ("--batch-check", "--batch")
        )
        return self

    def stream(self, *words: str, lines: Iterable[str] = ()) -> AbstractContextManager[IO[bytes]]:
        return streamed(*words, lines=lines, variables=self._variables)

    def _size(self, name: str) -> int | None:
        """None for an object that the repository lacks."""
        return _ask(self._sizes, name)

    def read(self, name: str, limit: int | None = None) -> bytes:
        size, stream = _ask(self._contents, name), self._contents.stdout
        if size is None:
            raise _missing(name)
        data: bytes = stream.read(size if limit is None else min(size, limit))
        # A line end follows the object.
        for left in range(size + 1 - len(data), 0, -MIB):
            if len(stream.read(min(left, MIB))) < min(left, MIB):
                raise _missing(name)
        return data

    def raw_entries(self, tree: str) -> list[tuple[bytes, bytes, bytes]]:
        """Each mode, name and hash as it is stored."""
        return self._entry.findall(self.read(tree))

    def _entries(self, tree: str) -> dict[str, Entry]:
        return {os.fsdecode(name): Entry(mode.decode(), raw.hex()) for mode, name, raw in self.raw_entries(tree)}


class Tree:
    """The files of one commit. A folder's path ends in a slash, and the top's is empty."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self._top = f"{commit}^{{tree}}"

    def folder(self, path: str) -> dict[str, Entry]:
        """By name. It is empty where there is no such folder."""
        entries = self.repository.entries(self._top)
        for name in path.split("/")[:-1]:
            entry = entries.get(name)
            entries = self.repository.entries(entry.hash) if entry and entry.mode == FOLDER else {}
        return entries

    def entry(self, path: str) -> Entry | None:
        folder, slash, name = path.rpartition("/")
        return self.folder(folder + slash).get(name)

    def walk(self) -> Iterator[tuple[str, Entry]]:
        """Every file with its path, a folder's own files together."""
        self._check_limits()
        pending = [("", self._top)]
        while pending:
            folder, tree = pending.pop()
            for name, entry in self.repository.entries(tree).items():
                if entry.mode == FOLDER:
                    pending.append((f"{folder}{name}/", entry.hash))
                else:
                    yield folder + name, entry

    def _check_limits(self) -> None:
        @cache
        def count(tree: str, depth: int) -> int:
            if depth > DEEPEST:
                raise Unusable(f"its folders lie more than {DEEPEST} deep", "Name another revision")
            entries = self.repository.entries(tree).values()
            return sum(1 + (count(entry.hash, depth + 1) if entry.mode == FOLDER else 0) for entry in entries)

        if count(self._top, 0) > MOST_FILES:
            raise Unusable(f"it has more than {MOST_FILES:,} files and folders", "Name another revision")


def _ask(process: Any, name: str) -> int | None:
    """The object's size."""
    process.stdin.write(f"{name}\n".encode())
    process.stdin.flush()
    if not (words := process.stdout.readline().split()):
        raise _missing(name)
    return int(words[2]) if len(words) == 3 else None


def _missing(name: str) -> Unusable:
    return Unusable(f"its object {name[:12]} is missing or damaged", WHOLE_CLONE)
