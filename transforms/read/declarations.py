"""What a tree's `.gitattributes` and licence files declare of its other files, wherever the tree is stored.

Paths start at the top of the tree. A folder's path or name ends in a slash, and the top's is empty.
"""

import os
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.normal import normal_path, normal_text
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.read import attributes, license_files
from fimbeam.transforms.read.attributes import Attributes
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.license_files import Licensing
from fimbeam.transforms.read.source import Declared, File
from fimbeam.transforms.read.text import decode

Children = Callable[[str], Collection[str]]
"""The names in a folder."""
Read = Callable[[str], bytes]
"""A file's first `wanted_bytes`, or a link's target. It raises where it cannot read."""

_ATTRIBUTES_BYTES, _LICENSE_BYTES = 16 * MIB, 256 * KIB


class _Scope(NamedTuple):
    """What applies in a folder."""

    attributes: Attributes | None = None
    licensing: Licensing = Licensing()
    license: str = ""


class Declarations:
    """It holds only the folders above the last file, so ask for a folder's files together."""

    def __init__(self, children: Children, read: Read) -> None:
        self._children, self._read = children, read
        self._folder = ""
        self._scopes: list[_Scope] = []

    def applied(self, file: File, path: str) -> File:
        """The file with what is declared of it. An archive or a shard speaks for itself."""
        if file.fault or container_kind(path):
            return file
        scope = self._scope(path[: path.rfind("/") + 1])
        language, flags = scope.attributes.of(path) if scope.attributes else ("", "")
        declared = Declared(language, flags, scope.license)
        return file._replace(declared=declared) if any(declared) else file

    def _scope(self, folder: str) -> _Scope:
        if not self._scopes:
            self._scopes.append(self._entered("", _Scope()))
        while not folder.startswith(self._folder):
            self._folder = self._folder[: self._folder.rfind("/", 0, -1) + 1]
            self._scopes.pop()
        while self._folder != folder:
            inner = folder[: folder.index("/", len(self._folder)) + 1]
            self._scopes.append(self._entered(inner, self._scopes[-1]))
            self._folder = inner
        return self._scopes[-1]

    def _entered(self, folder: str, outer: _Scope) -> _Scope:
        names = self._children(folder)
        scope = _Scope() if ".git" in names or ".git/" in names else outer
        if attributes.NAME in names:
            found = Attributes(self._text(folder + attributes.NAME), folder, scope.attributes)
            scope = scope._replace(attributes=found)
        if stated := license_files.license_names(names, lambda name: self._children(folder + name)):
            licensing = scope.licensing.below([folder + name for name in stated], self._text)
            scope = scope._replace(licensing=licensing, license=licensing.expression)
        return scope

    def _text(self, path: str) -> str:
        """A file that is too large or no text says nothing that can be understood."""
        data = self._read(path)
        try:
            return normal_text(decode(data)) if len(data) < wanted_bytes(path) else ""
        except Rejection:
            return ""


@lru_cache(1 << 16)
def may_declare(stored_name: bytes) -> bool:
    """For a file's name or a folder's."""
    name = os.fsdecode(stored_name)
    is_folder = license_files.FOLDER.fullmatch(f"{name}/")
    return bool(name == attributes.NAME or is_folder or license_files.is_license_file(name))


def wanted_bytes(path: str) -> int:
    return _ATTRIBUTES_BYTES if path.endswith(attributes.NAME) else _LICENSE_BYTES


class Names:
    """The folders of an archive or another list of paths, with only the names that can declare something."""

    def __init__(self) -> None:
        self._folders: dict[str, set[str]] = {}

    def add(self, path: str) -> bool:
        """Says whether the file may be read."""
        parts = normal_path(path).split("/")
        if ".git" in parts:
            self._note(parts[: parts.index(".git")], ".git")
            return False
        *folders, name = parts
        is_wanted = name == attributes.NAME or license_files.is_license_file(name)
        if folders and license_files.FOLDER.fullmatch(f"{folders[-1]}/") and license_files.is_in_license_folder(name):
            self._note(folders[:-1], f"{folders[-1]}/")
            is_wanted = True
        if is_wanted:
            self._note(folders, name)
        return is_wanted

    def children(self, folder: str) -> Collection[str]:
        return self._folders.get(folder, ())

    def _note(self, folders: list[str], name: str) -> None:
        self._folders.setdefault("/".join([*folders, ""]), set()).add(name)
