"""Parquet files."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.dataset.shard import Row, Shard

_GROUP_BYTES = 4 * MIB
"""Readers load a whole row group to get at one row."""
_BATCH_VALUES = 1 << 16


class ParquetShard(Shard):
    suffix = ".parquet"
    _group: tuple[int, pa.Table] = (-1, None)

    @staticmethod
    def files(rows: pa.Table, vocabulary_size: int) -> dict[str, Any]:
        return {".parquet": parquet_file(rows)}

    def __len__(self) -> int:
        return int(self._starts[-1])

    def stored_row(self, index: int) -> Row:
        number = int(self._starts.searchsorted(index, "right")) - 1
        held, group = self._group
        if held != number:
            with storage.open_file(self.path) as file:
                group = pq.ParquetFile(file).read_row_group(number, use_threads=False)
            self._group = number, group
        return {name: _value(group[name][index - self._starts[number]]) for name in group.column_names}

    @cached_property
    def _starts(self) -> Any:
        with storage.open_file(self.path) as file:
            metadata = pq.read_metadata(file)
        return np.cumsum([0] + [metadata.row_group(number).num_rows for number in range(metadata.num_row_groups)])


def _value(cell: pa.Scalar) -> Any:
    if pa.types.is_string(cell.type) or pa.types.is_string(cell.type.value_type):
        return cell.as_py()
    # By DLPack, since `to_numpy` imports pandas.
    return np.from_dlpack(cell.values).copy()


def parquet_file(table: pa.Table) -> pa.Buffer:
    # Where chunks and slices begin would otherwise move page boundaries and group sizes, and with them the bytes.
    table = table.combine_chunks()
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=max(1, len(table) * _GROUP_BYTES // max(_content_bytes(table), 1)),
        compression="zstd",
        compression_level=1,
        use_dictionary=False,
        write_statistics=False,
        write_batch_size=_BATCH_VALUES,
    )
    return sink.getvalue()


def _content_bytes(table: pa.Table) -> int:
    """About the table's size, from its values alone, whatever buffers hold them."""
    size = 0
    for column in table.columns:
        if pa.types.is_list(column.type):
            size += 4 * pc.sum(pc.list_value_length(column), min_count=0).as_py()
        elif pa.types.is_string(column.type):
            size += pc.sum(pc.binary_length(column), min_count=0).as_py()
    return size
