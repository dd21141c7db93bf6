"""Megatron's `.bin` and `.idx`. Each row is one sequence and one document."""

import struct
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.dataset.parquet import ParquetShard
from fimbeam.transforms.dataset.rows import flat
from fimbeam.transforms.dataset.shard import Row, Shard
from fimbeam.transforms.dataset.tfrecord import TfRecordShard

_MAGIC = b"MMIDIDX\0\0"
_HEADER = struct.Struct("<QBQQ")
_TYPE_CODES = {"uint16": 8, "int32": 4}


class MegatronShard(Shard):
    suffix = ".bin"

    @staticmethod
    def files(rows: pa.Table, vocabulary_size: int) -> dict[str, Any]:
        return dict(zip((".bin", ".idx"), megatron_files(rows, vocabulary_size), strict=True))

    def __len__(self) -> int:
        return len(self._index[1])

    def stored_row(self, index: int) -> Row:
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
        for name, kind in (("parquet", ParquetShard), ("tfrecord", TfRecordShard)):
            if name in formats:
                return kind(self.folder, stem + kind.suffix, self.manifest)
        return ParquetShard(self.folder, f"provenance/{stem}.parquet", self.manifest)


def id_type(vocabulary_size: int) -> str:
    """Megatron's own rule, applied to the highest id with every added token counted."""
    return "uint16" if vocabulary_size < 65_500 else "int32"


def megatron_files(rows: pa.Table, vocabulary_size: int) -> tuple[bytes, bytes]:
    offsets, values = flat(rows["input_ids"])
    ids, name = values.to_numpy(), id_type(vocabulary_size)
    if ids.min() < 0 or ids.max() > np.iinfo(name).max:
        raise OverflowError(f"ids from {ids.min()} to {ids.max()} do not fit {name}")
    return ids.astype(np.dtype(name).newbyteorder("<")).tobytes(), index_file(np.diff(offsets), name)


def index_file(lengths: Any, type_name: str) -> bytes:
    count = len(lengths)
    starts = (np.cumsum(lengths, dtype=np.int64) - lengths) * np.dtype(type_name).itemsize
    header = _MAGIC + _HEADER.pack(1, _TYPE_CODES[type_name], count, count + 1)
    arrays = (lengths.astype("<i4"), starts.astype("<i8"), np.arange(count + 1, dtype="<i8"))
    return header + b"".join(array.tobytes() for array in arrays)


def read_index(data: bytes) -> tuple[np.dtype[Any], Any, Any]:
    """The ids' type, and each sequence's length in tokens and start in bytes."""
    _, code, count, _ = _HEADER.unpack_from(data, len(_MAGIC))
    name = next(name for name, known in _TYPE_CODES.items() if known == code)
    start = len(_MAGIC) + _HEADER.size
    lengths = np.frombuffer(data, "<i4", count, start)
    return np.dtype(name).newbyteorder("<"), lengths, np.frombuffer(data, "<i8", count, start + lengths.nbytes)
