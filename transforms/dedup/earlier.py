"""Earlier data sets: the launcher's check, and the reading of their indexes on workers."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.dedup.fingerprint import INDEX_COLUMNS
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.read.outputs import MANIFEST


class _File(msgspec.Struct):
    path: str
    size: int
    sha256: str
    rows: int = 0


class _Section(msgspec.Struct):
    skip: tuple[str, ...] = ()
    near: bool = True


class _Recipe(msgspec.Struct):
    run: _Section
    dedup: _Section


class _Manifest(msgspec.Struct):
    files: list[_File]
    recipe: _Recipe

    @property
    def indexes(self) -> list[_File]:
        return [file for file in self.files if file.path.startswith("index/")]


class Earlier(msgspec.Struct):
    """A data set as the job graph holds it, in JSON: a few bytes, which change when it does."""

    folder: str
    manifest_sha256: str
    documents: int

    @staticmethod
    def parse(text: str) -> "Earlier":
        return msgspec.json.decode(text, type=Earlier)


def earlier_indexes(settings: DedupSettings) -> tuple[str, ...]:
    """Checks the data sets of `dedup.against`, and describes them for `FindDuplicates`."""
    folders = {name.rstrip("/") if storage.is_remote(name) else os.path.realpath(name) for name in settings.against}
    return tuple(msgspec.json.encode(_check(folder, settings.near)).decode() for folder in sorted(folders))


def _check(folder: str, near: bool) -> Earlier:
    def refuse(reason: str) -> RequestError:
        return RequestError(f"dedup.against names {folder}, {reason}")

    location = storage.join(folder, MANIFEST)
    if not storage.is_file(location):
        raise refuse("which has no manifest.json. Name the folder of a finished fimbeam data set.")
    try:
        data = storage.read(location)
        manifest = msgspec.json.decode(data, type=_Manifest)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise refuse(f"whose manifest.json cannot be read ({error}). Name a data set that fimbeam built.") from None
    if {"dedup", "all"} & set(manifest.recipe.run.skip):
        raise refuse("which skipped dedup and so has no fingerprints. Build it again with dedup on.")
    if near and not manifest.recipe.dedup.near:
        raise refuse("which was built with dedup.near off. Build it again with it on, or set dedup.near=false.")
    if not manifest.indexes:
        raise refuse("whose manifest.json lists no index. Name a data set that fimbeam built.")
    stored = {entry.path for entry in storage.walk(storage.join(folder, "index"))}
    for file in manifest.indexes:
        if storage.join(folder, file.path) not in stored:
            raise refuse(f"whose {file.path} is missing. Restore it, or build that data set again.")
    return Earlier(folder, hashlib.sha256(data).hexdigest(), sum(file.rows for file in manifest.indexes))


@dataclass(frozen=True)
class ListIndexes:
    """Gives each index file a task of its own, beside those of the staged parts."""

    earlier: tuple[str, ...]

    def __call__(self, slices: list[Slice], output: Output) -> None:
        for data_set in map(Earlier.parse, self.earlier):
            data = _read(storage.join(data_set.folder, MANIFEST), data_set.manifest_sha256)
            for file in msgspec.json.decode(data, type=_Manifest).indexes:
                table = pa.table({"location": [storage.join(data_set.folder, file.path)], "sha256": [file.sha256]})
                output.put(f"fingerprints/{file.sha256}", "earlier", table, size=file.size)


def read_index(piece: Slice) -> Iterator[pa.Table]:
    """The fingerprints in the index file that a slice from `ListIndexes` names, a batch at a time."""
    [file] = piece.table().to_pylist()
    index = pq.ParquetFile(pa.BufferReader(_read(file["location"], file["sha256"])))
    for batch in index.iter_batches(columns=["repo", "path", *INDEX_COLUMNS], use_threads=False):
        table = pa.table(batch)
        if table.num_columns < 2 + len(INDEX_COLUMNS) or table["text_hash"].null_count:
            raise JobError(
                f"{file['location']} has files without fingerprints. Build its data set again with dedup on."
            )
        yield table


def _read(location: str, sha256: str) -> bytes:
    if storage.is_file(location) and hashlib.sha256(data := storage.read(location)).hexdigest() == sha256:
        return data
    raise JobError(
        f"{location}, read for dedup.against, is missing or has changed. Check its data set: fimbeam verify."
    )
