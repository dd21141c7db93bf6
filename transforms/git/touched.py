"""The files that commits touched, each with its stored versions before and after."""

import os
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.command import GitFailed
from fimbeam.transforms.git.repository import Entry, Repository

_RAW = ("diff-tree", "--stdin", "-r", "--raw", "--no-abbrev", "-z")
_RENAMES = ("-M", "-l200")


class Touched(NamedTuple):
    old_path: str
    old: Entry | None
    path: str
    new: Entry | None


def touched_files(repository: Repository, commits: Sequence[str], most: int) -> dict[str, list[Touched]]:
    """By commit. Of one that touches more than `most` files, only enough to tell."""
    try:
        return _listed(repository, commits, most, *_RENAMES)
    except GitFailed:
        # Git compares texts to find renames, and a partial clone lacks some.
        return _listed(repository, commits, most)


def _listed(repository: Repository, commits: Sequence[str], most: int, *options: str) -> dict[str, list[Touched]]:
    found: dict[str, list[Touched]] = {commit: [] for commit in commits}
    with repository.stream(*_RAW, *options, lines=commits) as stream:
        fields = _fields(stream)
        for field in fields:
            if not field.startswith(":"):
                files = found[field]
                continue
            old_mode, mode, old_hash, new_hash, status = field[1:].split()
            old_path = next(fields, "")
            path = next(fields, "") if status.startswith("R") else old_path
            if len(files) <= most:
                files.append(Touched(old_path, _entry(old_mode, old_hash), path, _entry(mode, new_hash)))
    return found


def _entry(mode: str, name: str) -> Entry | None:
    return Entry(mode, name) if int(mode) else None


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := stream.read(MIB):
        *whole, rest = (rest + block).split(b"\0")
        yield from map(os.fsdecode, whole)
