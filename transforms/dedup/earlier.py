"""Earlier data sets: the launcher's check, and the reading of their indexes on workers."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.dataset.manifest import NAME, files_in, read_manifest
from fimbeam.transforms.dataset.records import FINGERPRINTS
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine import Channel, Key, Message


@dataclass(frozen=True)
class IndexFile:
    location: str
    sha256: str
    size: int


EARLIER = Channel("earlier", IndexFile)


@dataclass(frozen=True)
class Earlier:
    folder: str
    manifest_sha256: str
    documents: int
    indexes: tuple[IndexFile, ...]

    def messages(self) -> list[Message]:
        """Each index file gets a task of its own."""
        return [EARLIER.message(Key(file.sha256), file) for file in self.indexes]


def earlier_data_sets(settings: DedupSettings) -> tuple[Earlier, ...]:
    """Those of `dedup.against`. Raises `RequestError` for one that cannot serve."""
    folders = {name.rstrip("/") if storage.is_remote(name) else os.path.realpath(name) for name in settings.against}
    return tuple(_checked(folder, settings.near) for folder in sorted(folders))


def _checked(folder: str, near: bool) -> Earlier:
    def refuse(reason: str) -> RequestError:
        return RequestError(f"dedup.against names {folder}, {reason}")

    try:
        manifest = read_manifest(folder)
    except (OSError, RequestError) as error:
        raise refuse(f"which cannot be read: {error}") from None
    recipe, files = manifest["recipe"], files_in(manifest, "index")
    if {"dedup", "all"} & set(recipe["run"]["skip"]):
        raise refuse("which skipped dedup and so has no fingerprints. Build it again with dedup on.")
    if near and not recipe["dedup"]["near"]:
        raise refuse("which was built with dedup.near off. Build it again with it on, or set dedup.near=false.")
    if not files:
        raise refuse("whose manifest.json lists no index. Name a data set that fimbeam built.")
    stored = {entry.path for entry in storage.walk(storage.join(folder, "index"))}
    for file in files:
        if storage.join(folder, file["path"]) not in stored:
            raise refuse(f"whose {file['path']} is missing. Restore it, or build that data set again.")
    indexes = tuple(IndexFile(storage.join(folder, file["path"]), file["sha256"], file["size"]) for file in files)
    sha256 = hashlib.sha256(storage.read(storage.join(folder, NAME))).hexdigest()
    return Earlier(folder, sha256, sum(file.get("rows", 0) for file in files), indexes)


def read_index(file: IndexFile) -> Iterator[pa.Table]:
    """Its names and fingerprints, a batch at a time."""
    data = storage.read(file.location) if storage.is_file(file.location) else b""
    if hashlib.sha256(data).hexdigest() != file.sha256:
        raise JobError(
            f"{file.location}, read for dedup.against, is missing or has changed. Check its data set: fimbeam verify."
        )
    columns = ["repo", "path", *FINGERPRINTS.names]
    for batch in pq.ParquetFile(pa.BufferReader(data)).iter_batches(columns=columns, use_threads=False):
        table = pa.table(batch)
        if table.num_columns < len(columns) or table["text_hash"].null_count:
            raise JobError(f"{file.location} has files without fingerprints. Build its data set again with dedup on.")
        yield table
