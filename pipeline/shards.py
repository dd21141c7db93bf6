"""Reads one shard of rows, in whichever format it was written."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.pipeline.manifest import Manifest
from fimbeam.transforms.core import storage
from fimbeam.transforms.write.megatron import read_index
from fimbeam.transforms.write.tfrecord import parse_record

Row = dict[str, Any]
"""By column: a NumPy array of numbers, or a list of strings."""


class Shard(ABC):
    """Holds no file open, so that it survives a fork or a pickle."""

    def __init__(self, folder: str, name: str, manifest: Manifest) -> None:
        self.folder = folder
        self.name = name
        self.path = storage.join(folder, name)
        self.manifest = manifest

    @abstractmethod
    def __len__(self) -> int:
        """The rows that the file itself says it has."""

    @abstractmethod
    def row(self, index: int) -> Row: ...

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))


class ParquetShard(Shard):
    _group: tuple[int, pa.Table] = (-1, None)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def row(self, index: int) -> Row:
        number = int(self._starts.searchsorted(index, "right")) - 1
        if (group := self._group)[0] != number:
            with storage.open_file(self.path) as file:
                group = self._group = number, pq.ParquetFile(file).read_row_group(number, use_threads=False)
        # By DLPack, since `to_numpy` imports pandas.
        values = {name: group[1][name][index - self._starts[number]].values for name in group[1].column_names}
        return {
            name: column.to_pylist() if pa.types.is_string(column.type) else np.from_dlpack(column).copy()
            for name, column in values.items()
        }

    @cached_property
    def _starts(self) -> Any:
        with storage.open_file(self.path) as file:
            metadata = pq.read_metadata(file)
        return np.cumsum([0] + [metadata.row_group(number).num_rows for number in range(metadata.num_row_groups)])


class TfRecordShard(Shard):
    def __len__(self) -> int:
        return len(self._starts) - 1

    def row(self, index: int) -> Row:
        start, end = self._starts[index : index + 2]
        features = parse_record(storage.read(self.path, start, end - start))
        types = {name: column["type"] for name, column in self.manifest["rows"]["columns"].items()}
        return {
            name: features[name] if kind == "string" else features[name].astype(kind) for name, kind in types.items()
        }

    @cached_property
    def _starts(self) -> list[int]:
        starts = [0]
        with storage.open_file(self.path) as file:
            while header := file.read(8):
                # A length, its checksum, the record, and its checksum.
                starts.append(starts[-1] + 12 + struct.unpack("<Q", header)[0] + 4)
                file.seek(starts[-1])
        return starts


class MegatronShard(Shard):
    def __len__(self) -> int:
        return len(self._index[1])

    def row(self, index: int) -> Row:
        kind, lengths, starts = self._index
        data = storage.read(self.path, int(starts[index]), int(lengths[index]) * kind.itemsize)
        return self._rest.row(index) | {"input_ids": np.frombuffer(data, kind).astype(np.int32)}

    @cached_property
    def _index(self) -> tuple[np.dtype[Any], Any, Any]:
        return read_index(storage.read(self.path.removesuffix(".bin") + ".idx"))

    @cached_property
    def _rest(self) -> Shard:
        """The other columns: from the same shard in another format or, if there is none, from its provenance."""
        stem, formats = self.name.removesuffix(".bin"), self.manifest["recipe"]["output"]["formats"]
        others = [f"{stem}.{name}" for name in ("parquet", "tfrecord") if name in formats]
        return open_shard(self.folder, [*others, f"provenance/{stem}.parquet"][0], self.manifest)


SHARDS: dict[str, type[Shard]] = {"parquet": ParquetShard, "bin": MegatronShard, "tfrecord": TfRecordShard}
"""By suffix, the quickest to read first."""


def open_shard(folder: str, name: str, manifest: Manifest) -> Shard:
    return SHARDS[name.rpartition(".")[2]](folder, name, manifest)
