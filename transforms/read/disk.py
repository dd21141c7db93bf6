"""The declarations of a folder on a disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.read import git
from fimbeam.transforms.read.declarations import Declarations, wanted_bytes
from fimbeam.transforms.read.source import File


class Declarer:
    """A subfolder follows the checkout that it is part of. One that git ignores, such as a download, is no part."""

    def __init__(self, root: str, is_part_of_checkout: bool) -> None:
        """`root` is a real path."""
        top = git.checkout_of(Path(root)) if is_part_of_checkout else None
        self._top = os.path.join(top or root, "")
        self._declarations = Declarations(partial(_children, self._top), partial(_read, self._top))

    def applied(self, file: File, real_path: str) -> File:
        return self._declarations.applied(file, real_path[len(self._top) :])


@contextmanager
def never_absent(location: str) -> Iterator[None]:
    """To go on without the file would give the wrong verdict on others."""
    try:
        yield
    except OSError as error:
        raise JobError(
            f"Cannot read {location} ({error.strerror or error}), which bears on the licence or attributes of other "
            "files. Mend that, and run the same command again."
        ) from None


def _children(top: str, folder: str) -> set[str]:
    with never_absent(top + folder), os.scandir(top + folder) as scan:
        return {
            entry.name + "/" * is_folder
            for entry in scan
            if (is_folder := entry.is_dir(follow_symlinks=False)) or entry.is_symlink() or entry.is_file()
        }


def _read(top: str, path: str) -> bytes:
    location = top + path
    with never_absent(location):
        if os.path.islink(location):
            return os.fsencode(os.readlink(location))
        with open(location, "rb") as file:
            return file.read(wanted_bytes(path))
