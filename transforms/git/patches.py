"""What commits changed, as git's own diffs without context."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.command import GitFailed
from fimbeam.transforms.git.repository import WHOLE_CLONE, Repository, Unusable

# Git takes a file over the threshold for binary, which bounds the time of a diff and the length of a line.
_DIFF = ("-c", "core.bigFileThreshold=1m", "diff-tree", "--stdin", "--root", "-U0", "--full-index", "-M", "-l200")
_MOST_FAULTS = 50
# A line of a file begins with a sign, and so can match none of these.
_COMMIT = re.compile(rb"\n([0-9a-f]{40,64})(?=\n)")
_VERSIONS = re.compile(rb"\nindex ([0-9a-f]+)\.\.([0-9a-f]+)")
_HUNK = re.compile(rb"\n@@ -\S+ \+(\d+).*")
_NEW_PATH = re.compile(rb'\n\+\+\+ (?:b/(.*?)|"b/(.*)")\t?\Z')

Versions = tuple[bytes, bytes]
"""A file's hashes before and after."""


class RawHunk(NamedTuple):
    start: int
    """The number of the first added line, from 0."""
    removed: list[bytes]
    added: list[bytes]


class FilePatch(NamedTuple):
    path: str
    """Empty for a file that was deleted."""
    versions: Versions
    hunks: list[RawHunk]


def patch_pieces(repository: Repository, commits: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each commit's patch against its parent, in pieces of whole lines. A merge has none."""
    left = list(commits)
    for _ in range(_MOST_FAULTS):
        commit = left[0] if left else ""
        try:
            for commit, piece in _pieces(repository, left):
                yield commit, piece
            return
        except GitFailed as failure:
            # Git stops at a file that it lacks, and a partial clone may lack only a few large ones.
            left, cause = left[left.index(commit) + 1 :], str(failure)
    raise Unusable(f"many of its commits cannot be read ({cause})", WHOLE_CLONE)


def changes(repository: Repository, commits: Iterable[str], most_bytes: int) -> Iterator[tuple[str, list[FilePatch]]]:
    """Those of each commit whose patch is no larger."""
    for commit, pieces in groupby(patch_pieces(repository, commits), itemgetter(0)):
        patch = b""
        for _, piece in pieces:
            patch += piece if len(patch) <= most_bytes else b""
        if len(patch) <= most_bytes:
            yield commit, list(filter(None, map(_change, patch.split(b"\ndiff --git "))))


def versions_in(patch: bytes) -> list[Versions]:
    return _VERSIONS.findall(patch)


def without_hunk_headers(patch: bytes) -> bytes:
    return _HUNK.sub(b"", patch)


def _pieces(repository: Repository, commits: list[str]) -> Iterator[tuple[str, bytes]]:
    commit = ""
    with repository.stream(*_DIFF, lines=commits) as stream:
        while block := stream.read(MIB):
            rest, *others = _COMMIT.split(b"\n" + block + stream.readline())
            if commit:
                yield commit, rest.removesuffix(b"\n")
            for name, piece in zip(others[::2], others[1::2], strict=True):
                yield (commit := name.decode()), piece.removesuffix(b"\n")


def _change(patch: bytes) -> FilePatch | None:
    header, *hunks = _HUNK.split(patch)
    if not hunks:
        return None
    path = _NEW_PATH.search(header)
    name = b"" if not path else path[1] or path[2].decode("unicode_escape").encode("latin-1")
    return FilePatch(os.fsdecode(name), versions_in(header)[0], list(map(_hunk, hunks[::2], hunks[1::2])))


def _hunk(start: bytes, text: bytes) -> RawHunk:
    lines = text.split(b"\n")
    removed, added = ([line[1:] for line in lines if line.startswith(sign)] for sign in (b"-", b"+"))
    return RawHunk(int(start) - 1, removed, added)
