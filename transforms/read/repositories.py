"""A git repository as an input: the files of one commit."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError, printable
from fimbeam.transforms.core.normal import normal_path
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.address import Address, address_of, git_folder
from fimbeam.transforms.git.log import Cut, cut_at, date_of
from fimbeam.transforms.git.opening import explained, opened, pinned
from fimbeam.transforms.git.repository import FOLDER, LINK, SUBMODULE, Entry, Tree, Unusable
from fimbeam.transforms.read.containers import LFS_POINTER, container_kind
from fimbeam.transforms.read.declarations import Declarations, wanted_bytes
from fimbeam.transforms.read.documents import file_document
from fimbeam.transforms.read.layout import BOOKKEEPING
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source

UNREACHABLE, MISSING = "unreachable_repository", "missing_object"
GUESSED_BYTES = 8 * MIB
"""A repository's size shows only once it is cloned."""
_FAULTS = {LINK: "link", SUBMODULE: "submodule"}


class Snapshot(NamedTuple):
    """What was read of a repository."""

    input: int
    tip: str
    cut: Cut


def repository_at(spec: str, settings: ReadSettings) -> Address | None:
    """None for an input that is read as files, as a checkout is unless a revision or a cut-off is asked for."""
    address = address_of(spec)
    if not address and settings.cut_off:
        raise RequestError(
            f"--cut-off needs the history of every input, and {spec} is not a git repository. Give a URL or the top "
            "folder of a checkout; for a folder of checkouts, give FOLDER/* without quotes."
        )
    if address and address.is_remote and container_kind(address.location):
        raise RequestError(f"{address} is not a git repository. Download the file, and give its path.")
    is_checkout = address and not address.is_remote and git_folder(address.location) != address.location
    return None if not address or (is_checkout and not address.revision and not settings.cut_off) else address


def listed(spec: str, address: Address, settings: ReadSettings) -> File:
    """Its stamp is its commit, so that work on an earlier one is not resumed."""
    file = File(os.fsencode(spec), address.repo, "", GUESSED_BYTES)
    with explained(address):
        try:
            return file._replace(stamp=pinned(address))
        except Unusable as fault:
            if not settings.quarantine:
                raise
            return file._replace(fault=printable(fault.cause))


def read(source: Source, settings: ReadSettings, note: Callable[[Snapshot], None]) -> Iterator[Document | Reject]:
    file, address = source.files[0], address_of(source.location)
    assert address
    if file.fault:
        yield Reject(file.repo, "", UNREACHABLE, file.fault)
        return
    with explained(address):
        try:
            yield from _read(address, source, settings, note)
        except Unusable as fault:
            if not settings.quarantine:
                raise
            yield Reject(file.repo, "", UNREACHABLE, printable(fault.cause))


def _read(
    address: Address, source: Source, settings: ReadSettings, note: Callable[[Snapshot], None]
) -> Iterator[Document | Reject]:
    cut_off = settings.cut_off_seconds
    with opened(address, source.files[0].stamp, needs_history=cut_off is not None) as repository:
        tip = repository.tip
        cut = Cut(tip, date_of(repository, tip), 0, 0) if cut_off is None else cut_at(repository, cut_off)
        if cut.commit:
            files = CommitFiles(Tree(repository, cut.commit), address.repo, source.input, settings)
            yield from (files.document(files.file(path, entry)) for path, entry in files.walk())
        note(Snapshot(source.input, tip, cut))


class CommitFiles:
    """Gives a commit's files as a checkout of it would. A file's stamp is the hash of its content."""

    def __init__(self, tree: Tree, repo: str, number: int, settings: ReadSettings) -> None:
        self.tree = tree
        self._repo, self._number, self._settings = repo, number, settings
        self._declarations = Declarations(self._children, self._declaration)

    def walk(self) -> Iterator[tuple[str, Entry]]:
        return ((path, entry) for path, entry in self.tree.walk() if BOOKKEEPING.isdisjoint(path.split("/")))

    def file(self, path: str, entry: Entry) -> File:
        fault = _FAULTS.get(entry.mode, "")
        size = 0 if fault else self.tree.repository.size(entry.hash)
        file = File(b"", self._repo, normal_path(path), size or 0, entry.hash, MISSING if size is None else fault)
        return self._declarations.applied(file, path)

    def at(self, path: str) -> File | None:
        entry = self.tree.entry(path)
        return self.file(path, entry) if entry and entry.is_file else None

    def document(self, file: File) -> Document | Reject:
        record = file_document(file, partial(self.tree.repository.read, file.stamp), self._number, self._settings)
        if isinstance(record, Document) and record.text.startswith(LFS_POINTER):
            return record.rejected("lfs_pointer", "its content is not in the repository")
        return record

    def _children(self, folder: str) -> set[str]:
        entries = self.tree.folder(folder).items()
        return {name + "/" * (entry.mode == FOLDER) for name, entry in entries if entry.mode != SUBMODULE}

    def _declaration(self, path: str) -> bytes:
        entry = self.tree.entry(path)
        return self.tree.repository.read(entry.hash, wanted_bytes(path)) if entry else b""
