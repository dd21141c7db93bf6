"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fimbeam.transforms.core.settings import MIB

_GROUP_BYTES = 4 * MIB
"""Readers load a whole row group to get at one row."""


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
