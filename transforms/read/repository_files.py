"""The files of a repository's commits, as a checkout of each would give them."""

import os
from collections.abc import Iterator
from functools import lru_cache, partial

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.normal import normal_path
from fimbeam.transforms.git.repository import FOLDER, LINK, SUBMODULE, Entry, Repository, Tree
from fimbeam.transforms.read.containers import LFS_POINTER
from fimbeam.transforms.read.declarations import Declarations, may_declare, wanted_bytes
from fimbeam.transforms.read.documents import file_document
from fimbeam.transforms.read.layout import BOOKKEEPING
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File

MISSING = "missing_object"
_FAULTS = {LINK: "link", SUBMODULE: "submodule"}
_FOLDER = FOLDER.encode()
_REMEMBERED_TREES = 256


class RepositoryFiles:
    """A file's stamp is the hash of its content. Paths are git's own, and a file's is in normal form."""

    def __init__(self, repository: Repository, repo: str, number: int, settings: ReadSettings) -> None:
        self.repository, self.repo, self.settings = repository, repo, settings
        self._number = number
        self._declarations = lru_cache(1)(self._declared)

    def walk(self, commit: str) -> Iterator[tuple[str, File]]:
        for path, entry in Tree(self.repository, commit).walk():
            if BOOKKEEPING.isdisjoint(path.split("/")):
                yield path, self._file(commit, path, entry)

    def at(self, commit: str, path: str) -> File | None:
        entry = Tree(self.repository, commit).entry(path)
        return self._file(commit, path, entry) if entry and entry.is_file else None

    def document(self, file: File) -> Document | Reject:
        record = file_document(file, partial(self.repository.read, file.stamp), self._number, self.settings)
        if isinstance(record, Document) and record.text.startswith(LFS_POINTER):
            return record.rejected("lfs_pointer", "its content is not in the repository")
        return record

    def _file(self, commit: str, path: str, entry: Entry) -> File:
        size = self.repository.size(entry.hash) if entry.is_file else 0
        fault = MISSING if size is None else _FAULTS.get(entry.mode, "")
        file = File(b"", self.repo, normal_path(path), size or 0, entry.hash, fault)
        return self._declarations_for(commit, path).applied(file, path)

    def _declarations_for(self, commit: str, path: str) -> Declarations:
        return self._declarations(commit)

    def _declared(self, commit: str) -> Declarations:
        tree = Tree(self.repository, commit)

        def children(folder: str) -> set[str]:
            entries = tree.folder(folder).items()
            return {name + "/" * (entry.mode == FOLDER) for name, entry in entries if entry.mode != SUBMODULE}

        def read(path: str) -> bytes:
            entry = tree.entry(path)
            return self.repository.read(entry.hash, wanted_bytes(path)) if entry else b""

        return Declarations(children, read)


class VersionedFiles(RepositoryFiles):
    """For a few files each of many commits. What a tree declares seldom changes, and is slow to find out."""

    def __init__(self, repository: Repository, repo: str, number: int, settings: ReadSettings) -> None:
        super().__init__(repository, repo, number, settings)
        self._outline = lru_cache(_REMEMBERED_TREES)(self._outlined)
        self._known: dict[tuple[object, ...], Declarations] = {}

    def version(self, commit: str, path: str, entry: Entry) -> Document | Reject:
        return self.document(self._file(commit, path, entry))

    def _declarations_for(self, commit: str, path: str) -> Declarations:
        folders, tree, above = os.fsencode(path).split(b"/")[:-1], f"{commit}^{{tree}}", []
        for folder in [*folders, b""]:
            inner, declaring = self._outline(tree)
            above.append((folder, declaring))
            tree = inner.get(folder, b"").hex()
        if (key := tuple(above)) not in self._known:
            self._known[key] = self._declared(commit)
        return self._known[key]

    def _outlined(self, tree: str) -> tuple[dict[bytes, bytes], tuple[object, ...]]:
        """Its folders' hashes by name, and the entries that may declare something."""
        entries = self.repository.raw_entries(tree)
        folders = {name: raw for mode, name, raw in entries if mode == _FOLDER}
        return folders, tuple(entry for entry in entries if may_declare(entry[1]))
