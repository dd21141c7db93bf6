"""The output folder: who may write it, and how a finished job takes the place of what was there.

Shards are written inside the work folder. A journal then records the whole exchange, so that the next run can
complete one that was cut short.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from fimbeam.pipeline.output.bulk import Spread, delete_from_runs, move_shards
from fimbeam.pipeline.output.lock import LEASES, Confirm, locked
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.dataset.manifest import (
    CARD,
    CONTENTS,
    NAME,
    REPORT,
    TEST,
    File,
    Manifest,
    read_manifest,
    write_manifest,
)

WORK = ".fimbeam-work"
_SCRATCH = "scratch"


class Draft(NamedTuple):
    """A data set that waits to be published. Its files are by their names in it."""

    manifest: Manifest
    shards: dict[str, str]
    """Where they lie in the work folder. The manifest lists them already."""
    small_files: dict[str, bytes]


class Folder:
    def __init__(self, path: str, spread: Spread | None = None, makes_test: bool = False) -> None:
        self._reserved = (*CONTENTS, *[TEST] * makes_test)
        self.path = path
        self.work = storage.join(path, WORK)
        self.scratch = storage.join(self.work, _SCRATCH)
        """For work that is never resumed."""
        self._journal = storage.join(self.work, "exchange.json")
        self._spread = spread
        self._confirm: Confirm = lambda: None

    @contextmanager
    def claimed(self, overwrite: bool) -> Iterator[Manifest | None]:
        """Holds the folder for this run, and gives the manifest of the data set that is in it, if any."""
        with locked(self.path) as self._confirm:
            if storage.is_file(self._journal):
                self._complete(**json.loads(storage.read(self._journal)))
            yield self.current(overwrite)

    def current(self, overwrite: bool) -> Manifest | None:
        """Only reads. Raises `RequestError` if files that fimbeam did not write are in the way."""
        manifest = read_manifest(self.path) if storage.is_file(storage.join(self.path, NAME)) else None
        self._check_strangers(manifest, overwrite)
        return manifest

    def check_intact(self, manifest: Manifest) -> None:
        """The card and the report are the user's to edit. A store's files are not downloaded, but only measured."""
        sizes = {entry.path: entry.size for entry in self._contents()}
        for file in manifest["files"]:
            path = storage.join(self.path, file["path"])
            if file["path"] in (CARD, REPORT):
                continue
            if storage.is_remote(path):
                is_intact = sizes.get(path) == file["size"]
            else:
                is_intact = path in sizes and storage.is_file(path) and storage.sha256(path) == file["sha256"]
            if not is_intact:
                raise RequestError(
                    f"{self.path} was built from this input and recipe, but its {file['path']} is "
                    f"{'damaged' if path in sizes else 'missing'}. Pass --overwrite to build it again."
                )

    def holds_work(self) -> bool:
        """Whether an unfinished build could be resumed."""
        runs = (name for name in storage.children(self.work) if name.endswith("/") and name != f"{_SCRATCH}/")
        return any(any(storage.walk(storage.join(self.work, f"{name}done"))) for name in runs)

    def publish(self, draft: Draft, old: Manifest | None) -> Manifest:
        """Puts the draft in the place of the old data set."""
        stale = _paths(old) - draft.shards.keys() - draft.small_files.keys()
        return self._exchange(draft, [NAME, *sorted(stale)])

    def add(self, manifest: Manifest, name: str, data: bytes) -> Manifest:
        """Adds a file to the data set, which stays complete meanwhile."""
        return self._exchange(Draft(manifest, {}, {name: data}), [])

    def clear_work(self) -> None:
        # The commits go first: one that outlived its files would send the next run to files that are gone.
        for kind in ("done", "data"):
            delete_from_runs(self.work, kind, self._spread)
        storage.delete_folder(self.work)

    def _check_strangers(self, manifest: Manifest | None, overwrite: bool) -> None:
        ours = _paths(manifest) | {NAME}
        for entry in self._contents():
            name = entry.path.removeprefix(self.path).lstrip("/")
            top = name.partition("/")[0]
            if name in ours or name.endswith("/") or storage.PARTIAL.search(entry.path):
                continue
            if not overwrite and not manifest:
                raise RequestError(
                    f"{self.path} already holds {name}. Choose another folder, or pass --overwrite, which leaves "
                    "alone what fimbeam did not write."
                )
            if overwrite and top in self._reserved:
                raise RequestError(f"{entry.path} is in the way, and fimbeam did not write it. Move it elsewhere.")

    def _exchange(self, draft: Draft, stale: list[str]) -> Manifest:
        self._confirm()
        moves, files = dict(draft.shards), list(draft.manifest["files"])
        for name, data in draft.small_files.items():
            moves[name] = storage.join(self.work, "small-files", name)
            storage.write(moves[name], data)
            files.append({"path": name, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()})
        journal: dict[str, Any] = {"manifest": draft.manifest | {"files": files}, "moves": moves, "stale": stale}
        storage.write(self._journal, json.dumps(journal).encode())
        return self._complete(**journal)

    def _complete(self, manifest: Manifest, moves: dict[str, str], stale: list[str]) -> Manifest:
        if NAME in stale:
            storage.delete([storage.join(self.path, NAME)])
        storage.delete(storage.join(self.path, name) for name in stale)
        # By name, in case the folder was moved since. A source that is gone has arrived.
        pairs = [(self._rebased(source), storage.join(self.path, name)) for name, source in moves.items()]
        move_shards(pairs, self.work, self._spread)
        self._check_arrived([file for file in manifest["files"] if file["path"] in moves])
        self._tidy(stale)
        write_manifest(self.path, manifest)
        # A commit must not outlive the shards that it names.
        if NAME in stale:
            delete_from_runs(self.work, "done", self._spread)
        storage.delete([self._journal])
        return manifest

    def _contents(self) -> Iterator[storage.Entry]:
        """Without the work folder, which may hold millions of files."""
        for name in storage.children(self.path):
            if not name.endswith("/"):
                yield storage.Entry(storage.join(self.path, name), 0, "")
            elif name[:-1] not in (WORK, LEASES):
                yield from storage.walk(storage.join(self.path, name))

    def _check_arrived(self, files: list[File]) -> None:
        wanted = {storage.join(self.path, file["path"]): file["size"] for file in files}
        folders = {path.rpartition("/")[0] for path in wanted} - {self.path}
        found = [entry for folder in folders for entry in storage.walk(folder)]
        found += map(storage.entry, filter(storage.is_file, wanted.keys() - {entry.path for entry in found}))
        sizes = {entry.path: entry.size for entry in found}
        if missing := [path for path, size in wanted.items() if sizes.get(path) != size]:
            storage.delete(wanted)
            delete_from_runs(self.work, "done", self._spread)
            storage.delete([self._journal])
            raise JobError(f"{missing[0]} was lost from the work folder. Run the same command again to rebuild it.")

    def _rebased(self, work_file: str) -> str:
        return self.work + work_file.rpartition(WORK)[2]

    def _tidy(self, deleted: list[str]) -> None:
        """Removes the files that a killed run left half written, and the folders that the old data set left empty."""
        if not storage.is_remote(self.path):
            storage.delete([entry.path for entry in self._contents() if storage.PARTIAL.search(entry.path)])
            for parent in {os.path.dirname(name) for name in deleted} - {""}:
                with suppress(OSError):
                    os.removedirs(os.path.join(self.path, parent))


def _paths(manifest: Manifest | None) -> set[str]:
    return {file["path"] for file in manifest["files"]} if manifest else set()
