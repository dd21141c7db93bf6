"""The output folder: who may write it, and how a finished job takes the place of what was there.

Shards are written inside the work folder. A journal then records the whole exchange, so that the next run can
complete one that was cut short.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.manifest import FOLDERS, NAME, Manifest, read_manifest, write_manifest
from fimbeam.pipeline.output.bulk import delete_from_runs, move_shards
from fimbeam.pipeline.output.card import card
from fimbeam.pipeline.output.lock import LEASES, Confirm, locked
from fimbeam.pipeline.report.page import report
from fimbeam.pipeline.runners.base import Runner
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.tokenizers.shipping import Shipment, shipped_tokenizer

WORK = ".fimbeam-work"
_OUR_NAMES = {NAME, "README.md", "report.html", *FOLDERS}


class Folder:
    def __init__(self, path: str, runner: Runner | None = None) -> None:
        self.path = path
        self.work = storage.join(path, WORK)
        self._journal = storage.join(self.work, "journal.json")
        self._runner = runner
        self._confirm: Confirm = lambda: None

    @contextmanager
    def claimed(self, overwrite: bool) -> Iterator[Manifest | None]:
        """Holds the folder for this run, and gives the manifest of the data set that is in it, if any."""
        with locked(self.path) as self._confirm:
            if storage.is_file(self._journal):
                self._complete(json.loads(storage.read(self._journal)))
            yield self.current(overwrite)

    def current(self, overwrite: bool) -> Manifest | None:
        """Only reads. Raises `RequestError` if files that fimbeam did not write are in the way."""
        manifest = read_manifest(self.path) if storage.is_file(storage.join(self.path, NAME)) else None
        self._check_strangers(manifest, overwrite)
        return manifest

    def publish(self, manifest: Manifest, moves: dict[str, str], tokenizer: str, old: Manifest | None) -> Manifest:
        self._confirm()
        stale = sorted(_paths(old) - moves.keys())
        journal = {"manifest": manifest, "moves": moves, "tokenizer": tokenizer, "stale": stale}
        storage.write(self._journal, json.dumps(journal).encode())
        return self._complete(journal)

    def clear_work(self) -> None:
        # The commits go first: one that outlived its files would send the next run to files that are gone.
        for kind in ("done", "data"):
            delete_from_runs(self.work, kind, self._runner)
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
            if overwrite and top in _OUR_NAMES:
                raise RequestError(f"{entry.path} is in the way, and fimbeam did not write it. Move it elsewhere.")

    def _complete(self, journal: dict[str, Any]) -> Manifest:
        storage.delete([storage.join(self.path, NAME)])
        storage.delete(storage.join(self.path, name) for name in journal["stale"])
        # By name, in case the folder was moved since. A source that is gone has arrived.
        moves = [(self._rebased(source), storage.join(self.path, name)) for name, source in journal["moves"].items()]
        move_shards(moves, self.work, self._runner)
        manifest: Manifest = journal["manifest"]
        self._check_arrived(manifest)
        if journal["tokenizer"]:
            for name, data in Shipment.read(self._rebased(journal["tokenizer"])).files.items():
                self._add(manifest, f"tokenizer/{name}", data)
        self._add(manifest, "README.md", card(manifest).encode())
        tokenizer = shipped_tokenizer(self._rebased(journal["tokenizer"])) if journal["tokenizer"] else None
        self._add(manifest, "report.html", report(Built(self.path, manifest, tokenizer)).encode())
        self._tidy(journal["stale"])
        write_manifest(self.path, manifest)
        delete_from_runs(self.work, "done", self._runner)
        storage.delete([self._journal])
        self.clear_work()
        return manifest

    def _contents(self) -> Iterator[storage.Entry]:
        """Without the work folder, which may hold millions of files."""
        for name in storage.children(self.path):
            if not name.endswith("/"):
                yield storage.Entry(storage.join(self.path, name), 0, "")
            elif name[:-1] not in (WORK, LEASES):
                yield from storage.walk(storage.join(self.path, name))

    def _check_arrived(self, manifest: Manifest) -> None:
        shards = {storage.join(self.path, file["path"]): file["size"] for file in manifest["files"]}
        folders = {path.rpartition("/")[0] for path in shards}
        sizes = {entry.path: entry.size for folder in folders for entry in storage.walk(folder)}
        if missing := [path for path, size in shards.items() if sizes.get(path) != size]:
            storage.delete(shards)
            delete_from_runs(self.work, "done", self._runner)
            storage.delete([self._journal])
            raise JobError(f"{missing[0]} was lost from the work folder. Run the same command again to rebuild it.")

    def _add(self, manifest: Manifest, name: str, data: bytes) -> None:
        storage.write(storage.join(self.path, name), data)
        manifest["files"].append({"path": name, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()})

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
