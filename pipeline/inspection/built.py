"""A finished data set's folder: its shards, its records and the objective that made its rows."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import joined_name
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.dataset.formats import open_shard, rows_folder, suffixes
from fimbeam.transforms.dataset.manifest import (
    NAME,
    TEST,
    DamagedManifest,
    Manifest,
    files_in,
    for_split,
    read_manifest,
)
from fimbeam.transforms.dataset.rows import DESCRIBING, Column
from fimbeam.transforms.dataset.shard import Shard
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.objectives.base import Objective, objective_class
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import load_tokenizer

Record = dict[str, Any]
NAMING = ("id", "repo", "path", "language")
_RECORDS_AT_A_TIME = 1024


class Built:
    def __init__(self, folder: str, manifest: Manifest, tokenizer: Tokenizer | None = None) -> None:
        self.folder = folder
        self.manifest = manifest
        self.recipe = Recipe().updated(manifest["recipe"])
        self._tokenizer = tokenizer

    @classmethod
    def open(cls, folder: str) -> Self:
        manifest = read_manifest(folder)
        try:
            return cls(folder, manifest)
        except RequestError as error:
            raise DamagedManifest(f"{storage.join(folder, NAME)} is damaged: {error}") from None

    def for_split(self, split: str) -> "Built":
        return BuiltTest(self.folder, for_split(self.manifest, TEST)) if split == TEST else self

    @cached_property
    def objective(self) -> Objective:
        spec = self.recipe.example_spec
        return objective_class(spec)(self._tokenizer or self._load_tokenizer(), spec)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """Those that the objective adds to a row."""
        return self.objective.columns(self.objective.spec)

    def names(self, folder: str) -> list[str]:
        """The files that the manifest lists in one of the data set's folders."""
        return [file["path"] for file in files_in(self.manifest, folder)]

    def shards(self, split: str) -> Iterator[list[Shard]]:
        """Each shard of rows in all its formats, the quickest to read first."""
        listed, known = set(self.names(rows_folder(self.manifest, split))), tuple(suffixes())
        for stem in sorted({name.rpartition(".")[0] for name in listed if name.endswith(known)}):
            names = (stem + suffix for suffix in known)
            yield [open_shard(self.folder, name, self.manifest) for name in names if name in listed]

    def records(self, folder: str, columns: Sequence[str] | None = None) -> Iterator[Record]:
        for name in self.names(folder):
            yield from self.records_in(name, columns)

    def records_in(self, name: str, columns: Sequence[str] | None = None) -> Iterator[Record]:
        for batch in self.batches_in(name, columns):
            yield from batch.to_pylist()

    def batches_in(self, name: str, columns: Sequence[str] | None = None) -> Iterator[Any]:
        with reading(name), storage.open_file(storage.join(self.folder, name)) as file:
            rows = 16 if name.startswith("documents/") else _RECORDS_AT_A_TIME
            yield from pq.ParquetFile(file).iter_batches(rows, columns=columns, use_threads=False)

    def files(self) -> Iterator[Record]:
        """The names of those that the examples come from."""
        return self.records("index", NAMING)

    def documents(self, ids: Collection[str]) -> dict[str, Record]:
        """The index's names for these ids. The shards in which their hashes place them are read first."""
        names, wanted = self.names("index"), set(ids)
        found: dict[str, Record] = {}
        places = set(Route("index", len(names)).bucket(np.array(list(map(hash64, wanted)), np.uint64)).tolist())
        for number in sorted(range(len(names)), key=lambda number: number not in places):
            if len(found) == len(wanted):
                break
            for batch in self.batches_in(names[number], (*NAMING, *["commit"] * self.recipe.of_commits)):
                rows = (row for row, name in enumerate(batch["id"].to_pylist()) if name in wanted)
                found |= {record["id"]: record for row in rows for record in batch.slice(row, 1).to_pylist()}
        return found

    def _load_tokenizer(self) -> Tokenizer:
        folder = self.folder
        if storage.is_remote(folder):
            # Kept, since a tokenizer may read some of its folder late.
            self._download = tempfile.TemporaryDirectory(prefix="fimbeam-")
            folder = self._download.name
        for name in self.names("tokenizer"):
            with reading(name):
                source = storage.join(self.folder, name)
                storage.entry(source)
                if folder != self.folder:
                    storage.write(storage.join(folder, name), storage.read(source))
        return load_tokenizer(storage.join(folder, "tokenizer"))


class BuiltTest(Built):
    """A data set's test. Its rows name their own files, and nothing names those of their snippets."""

    def files(self) -> Iterator[Record]:
        for shard, *_ in self.shards(TEST):
            for record in self.records_in(shard.name, (*DESCRIBING, "document_ids")):
                yield record | {"id": record["document_ids"][-1]}

    def documents(self, ids: Collection[str]) -> dict[str, Record]:
        return {record["id"]: record for record in self.files() if record["id"] in ids}


class Unreadable(JobError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name} cannot be read: {cause}. `fimbeam verify` lists what is wrong with the data set.")
        self.name = name
        self.cause = cause


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Names the file in whatever its damage raises, which may be any error of any decoder."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", "") or str(error).strip().partition("\n")[0] or type(error).__name__
        raise Unreadable(name, cause.rstrip(".")) from error


def full_name(record: Record) -> str:
    return joined_name(record["repo"], record["path"])
