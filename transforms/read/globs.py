"""What a glob matches: files, with paths from where the pattern starts, and folders, which are inputs of their own."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from fimbeam.transforms import storage
from fimbeam.transforms.engine import memo
from fimbeam.transforms.read import git, trees
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.disk import Declarer
from fimbeam.transforms.read.source import File

WILDCARD = re.compile(r"[*?[]")


def matches(pattern: str, skip: str, gitignore: bool, limit: int | None) -> Iterator[File | str]:
    """`limit` bounds the files that a walk looks at."""
    if storage.is_remote(pattern):
        base = WILDCARD.split(pattern)[0].rpartition("/")[0]
    else:
        # The part that exists is no pattern, even if the working folder has brackets in its name.
        base = next(str(parent) for parent in PurePosixPath(pattern).parents if os.path.isdir(parent))
    rest = pattern[len(storage.join(base, "")) :]
    if rest in ("**", "**/*"):
        yield base
    elif storage.is_remote(pattern) or "**" in rest:
        # Python's own `**` follows links, in circles too. Git has no say on shards: projects ignore their data.
        files = trees.walk(base, skip, gitignore and not container_kind(rest.rstrip("*")), limit)
        yield from _filter(files, base if storage.is_remote(base) else os.path.realpath(base), rest.split("/"))
    else:
        found = _expand(base, rest, skip)
        yield from _declared(found, base, gitignore) if limit is None else found


def _expand(base: str, rest: str, skip: str) -> Iterator[File | str]:
    folder, real_folder = storage.join(base, ""), storage.join(os.path.realpath(base), "")
    for match in sorted(glob.glob(glob.escape(folder) + rest)):
        real, path = os.path.realpath(match), match[len(folder) :]
        if skip and storage.join(real, "").startswith(storage.join(os.path.realpath(skip), "")):
            continue
        if os.path.basename(match) in memo.FILES:
            continue
        file = trees.local_file(match, trees.base_name(base), path)
        if real != real_folder + path:
            yield file._replace(fault="link")
        else:
            yield match if os.path.isdir(match) else file


def _declared(found: Iterator[File | str], base: str, gitignore: bool) -> Iterator[File | str]:
    real, declarer = os.path.realpath(base), None
    for match in found:
        # Git is asked only once there is a file that is no shard.
        if isinstance(match, File) and not container_kind(match.path):
            declarer = declarer or Declarer(real, gitignore and git.unignored(real) is not None)
            yield declarer.applied(match, os.path.realpath(os.fsdecode(match.location)))
        else:
            yield match


def _filter(files: Iterator[File], base: str, pattern: Sequence[str]) -> Iterator[File | str]:
    start = len(storage.join(base, ""))
    folders: set[str] = set()
    for file in files:
        parts = os.fsdecode(file.location)[start:].split("/")
        depth = _matching_depth(parts, pattern)
        if depth == len(parts):
            yield file
        elif depth and (folder := storage.join(base, *parts[:depth])) not in folders:
            folders.add(folder)
            yield folder


def _matching_depth(parts: Sequence[str], pattern: Sequence[str]) -> int:
    """The fewest leading parts of a path that match the whole pattern; 0 if none do."""
    places = _past_stars({0}, pattern)
    for depth, part in enumerate(parts, 1):
        # As in a shell, only a dot matches the dot of a hidden name.
        matched = {
            at for at in places if fnmatchcase(part, pattern[at]) and (part[:1] != "." or pattern[at][:1] == ".")
        }
        places = _past_stars({at if pattern[at] == "**" else at + 1 for at in matched}, pattern)
        if len(pattern) in places:
            return depth
    return 0


def _past_stars(places: set[int], pattern: Sequence[str]) -> set[int]:
    """Adds the places that `**` reaches by matching nothing."""
    for at, part in enumerate(pattern):
        if part == "**" and at in places:
            places.add(at + 1)
    return places
