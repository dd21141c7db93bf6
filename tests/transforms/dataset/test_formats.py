import struct

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.dataset.megatron import index_file, megatron_files, read_index
from fimbeam.transforms.dataset.parquet import parquet_file
from fimbeam.transforms.dataset.tfrecord import parse_record, tfrecord_file


def ids(*rows):
    return pa.table({"input_ids": pa.array(rows, pa.list_(pa.int32()))})


def test_a_tfrecord_has_the_bytes_of_a_tf_example():
    record = tfrecord_file(pa.table({"a": pa.array([[1, 300]], pa.list_(pa.int32())), "b": [["é"]]}))
    example = "0a1b" + "0a0c0a016112071a050a0301ac02" + "0a0b0a016212060a040a02c3a9"
    assert (record[:8], record[12:-4].hex()) == (struct.pack("<Q", 29), example)


@given(st.lists(st.integers(-(2**31), 2**31 - 1), min_size=1), st.lists(st.text(max_size=200), min_size=1))
def test_a_tfrecord_comes_back(numbers, texts):
    features = parse_record(bytes(tfrecord_file(ids(numbers).append_column("texts", [[texts]]))))
    assert (features["input_ids"].tolist(), features["texts"]) == (numbers, texts)


def test_megatron_gives_the_reference_example():
    data, index = megatron_files(ids([1, 2, 3], [4, 5]), 50257)
    assert data == struct.pack("<5H", 1, 2, 3, 4, 5)
    assert index == b"MMIDIDX\0\0" + struct.pack("<QBQQ2i2q3q", 1, 8, 2, 3, 3, 2, 0, 6, 0, 1, 2)


def test_added_sentinels_do_not_wrap():
    data, index = megatron_files(ids([65537]), 65534 + 4)
    assert (data, read_index(index)[0]) == (struct.pack("<i", 65537), np.dtype("<i4"))
    with pytest.raises(OverflowError):
        megatron_files(ids([65537]), 1000)


def test_megatron_offsets_pass_32_bits():
    assert read_index(index_file(np.full(5, 300_000_000, np.int32), "int32"))[2][-1] == 4_800_000_000


def test_parquet_groups_are_bounded_in_bytes_and_free_of_chunking():
    table = ids(*np.arange(100 * 32768).reshape(100, -1) % 1000)
    file = parquet_file(table)
    metadata = pq.read_metadata(pa.BufferReader(file))
    assert [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)] == [32, 32, 32, 4]
    assert file == parquet_file(pa.concat_tables([table[:7], table[7:]]))
