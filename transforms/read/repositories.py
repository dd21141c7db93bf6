"""A git repository as an input: the files of one commit."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.address import Address, address_of, git_folder
from fimbeam.transforms.git.log import Cut, cut_at
from fimbeam.transforms.git.opening import opened, pinned, reaching
from fimbeam.transforms.read.changes import changed
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.repository_files import RepositoryFiles
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source

UNREACHABLE = "unreachable_repository"
GUESSED_BYTES = 8 * MIB
"""A repository's size shows only once it is cloned."""


class Snapshot(NamedTuple):
    """What was read of a repository."""

    input: int
    tip: str
    cut: Cut


def repository_at(spec: str, settings: ReadSettings) -> Address | None:
    """None for an input that is read as files, as a checkout is unless a revision or its history is asked for."""
    address = address_of(spec)
    if not address and settings.cut_off:
        raise RequestError(
            f"--cut-off needs the history of every input, and {spec} is not a git repository. Give a URL or the top "
            "folder of a checkout; for a folder of checkouts, give FOLDER/* without quotes."
        )
    if address and address.is_remote and container_kind(address.location):
        raise RequestError(f"{address} is not a git repository. Download the file, and give its path.")
    needs_history = settings.cut_off or settings.of_commits
    is_checkout = address and not address.is_remote and git_folder(address.location) != address.location
    return None if not address or (is_checkout and not address.revision and not needs_history) else address


def listed(spec: str, address: Address, settings: ReadSettings) -> File:
    """Its stamp is its commit, so that work on an earlier one is not resumed."""
    file = File(os.fsencode(spec), address.repo, "", GUESSED_BYTES)
    with reaching(address, settings.quarantine) as faults:
        return file._replace(stamp=pinned(address))
    return file._replace(fault=faults[0])


def read(source: Source, settings: ReadSettings, note: Callable[[Snapshot], None]) -> Iterator[Document | Reject]:
    file, faults = source.files[0], [source.files[0].fault]
    if not file.fault:
        with reaching(address := address_in(source), settings.quarantine) as faults:
            yield from _read(address, source, settings, note)
    yield from (Reject(file.repo, "", UNREACHABLE, cause) for cause in faults)


def address_in(source: Source) -> Address:
    if not (address := address_of(source.location)):
        raise changed(source.location, "vanished")
    return address


def _read(
    address: Address, source: Source, settings: ReadSettings, note: Callable[[Snapshot], None]
) -> Iterator[Document | Reject]:
    cut_off = settings.cut_off_seconds
    with opened(address, source.files[0].stamp, needs_history=cut_off is not None) as repository:
        cut = cut_at(repository, cut_off)
        if cut.commit:
            files = RepositoryFiles(repository, address.repo, source.input, settings)
            yield from (files.document(file) for _, file in files.walk(cut.commit))
        note(Snapshot(source.input, repository.tip, cut))
