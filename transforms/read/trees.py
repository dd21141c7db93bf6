"""The files below a folder, each with its repo and path."""

import errno
import os
import stat
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from fimbeam.transforms import storage
from fimbeam.transforms.core.normal import normal_name, normal_path
from fimbeam.transforms.dataset import manifest
from fimbeam.transforms.read import git
from fimbeam.transforms.read.changes import changed
from fimbeam.transforms.read.declarations import Declarations, Names, wanted_bytes
from fimbeam.transforms.read.disk import Declarer, never_absent
from fimbeam.transforms.read.layout import BOOKKEEPING, Layout
from fimbeam.transforms.read.source import File
from fimbeam.transforms.storage.hub import unpinned

_LASTING_FAULTS = (errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)


class _Folder(NamedTuple):
    location: str
    repo: str
    prefix: str
    """Its path in the repo, with a closing slash unless it is empty."""
    unignored: set[str] | None


def walk(root: str, skip: str, gitignore: bool, limit: int | None = None) -> Iterator[File]:
    """In a fixed order. `skip` and other runs' output folders are left out, and no link is followed.

    A walk with a `limit` is only a first look, and does without what the tree declares.
    """
    if storage.is_remote(root):
        return _walk_remote(root, skip, limit)
    return islice(_walk_local(root, skip, gitignore, is_whole=limit is None), limit)


def base_name(path: str) -> str:
    return normal_name(unpinned(path).rstrip("/").rpartition("/")[2])


def local_file(location: str, repo: str, path: str, follow: bool = False) -> File:
    try:
        status = os.stat(location, follow_symlinks=follow)
    except OSError as error:
        return _unreadable(location, repo, path, error)
    if stat.S_ISREG(status.st_mode):
        fault = "" if os.access(location, os.R_OK) else "unreadable"
    else:
        fault = "link" if stat.S_ISLNK(status.st_mode) else "special_file"
    stamp = f"{status.st_mtime_ns}:{status.st_ctime_ns}"
    return File(os.fsencode(location), repo, normal_name(path), status.st_size, stamp, fault)


def _unreadable(location: str, repo: str, path: str, error: OSError) -> File:
    """Only a fault that lies in the file itself is a verdict on it. Any other may pass."""
    if error.errno not in _LASTING_FAULTS and not os.path.islink(location):
        raise changed(location, f"could not be listed ({error.strerror})") from None
    return File(os.fsencode(location), repo, normal_name(path), 0, fault="unreadable")


def _walk_local(root: str, skip: str, gitignore: bool, is_whole: bool) -> Iterator[File]:
    # No link is followed below the root, so these real paths compare as strings.
    repo, root, skip = base_name(root), os.path.realpath(root), skip and os.path.realpath(skip)
    unignored = git.unignored(root) if gitignore else None
    declarer = Declarer(root, is_part_of_checkout=unignored is not None)
    pending = [_Folder(root, repo, "", unignored)]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder.location) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            yield _unreadable(folder.location, folder.repo, folder.prefix, error)
            continue
        if folder.location == skip or (manifest.NAME in entries and manifest.is_data_set(folder.location)):
            continue
        if ".git" in entries and folder.location != root:
            name = normal_name(os.path.relpath(folder.location, root))
            folder = _Folder(folder.location, name, "", git.unignored(folder.location) if gitignore else None)
        below = []
        for name in sorted(entries.keys() - BOOKKEEPING):
            entry, path = entries[name], folder.prefix + name
            if folder.unignored is not None and path not in folder.unignored:
                continue
            if entry.is_dir(follow_symlinks=False):
                below.append(folder._replace(location=entry.path, prefix=f"{path}/"))
            else:
                file = local_file(entry.path, folder.repo, path)
                yield declarer.applied(file, entry.path) if is_whole else file
        pending += reversed(below)


def _walk_remote(root: str, skip: str, limit: int | None) -> Iterator[File]:
    start = len(storage.join(root, ""))
    # A name that ends in a slash is how consoles mark a folder.
    entries = sorted(entry for entry in islice(storage.walk(root), limit) if not entry.path.endswith("/"))
    manifests = (entry.path.rpartition("/")[0] for entry in entries if entry.path.endswith(f"/{manifest.NAME}"))
    outputs = tuple(storage.join(folder, "") for folder in [skip, *filter(manifest.is_data_set, manifests)] if folder)
    layout = Layout(base_name(root), (entry.path[start:] for entry in entries))
    entries = [entry for entry in entries if not entry.path.startswith(outputs)]
    declarations = _remote_declarations([entry.path for entry in entries] if limit is None else [], start)
    for entry in entries:
        if place := layout.place(name := entry.path[start:]):
            file = File(os.fsencode(entry.path), *place, entry.size, entry.stamp)
            yield declarations.applied(file, normal_path(name))


def _remote_declarations(locations: list[str], start: int) -> Declarations:
    def read(location: str) -> bytes:
        with never_absent(location):
            return storage.read(location, 0, wanted_bytes(location))

    names = Names()
    wanted = [location for location in locations if names.add(location[start:])]
    with ThreadPoolExecutor(storage.READS_AT_ONCE) as pool:
        contents = {normal_path(it[start:]): data for it, data in zip(wanted, pool.map(read, wanted), strict=True)}
    return Declarations(names.children, contents.__getitem__)
