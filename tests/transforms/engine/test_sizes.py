import pyarrow as pa

from fimbeam.transforms.engine.sizes import stretch_bytes

ROWS = pa.table(
    {
        "ids": pa.array([[1, 2, 3], [], [4]], pa.list_(pa.int32())),
        "names": [["ab", "ç"], ["d"], []],
        "blob": [b"12345", None, b""],
        "hash": pa.array([1, 2, 3], pa.uint64()),
    }
)


def test_a_row_has_the_same_size_in_any_batch():
    assert stretch_bytes(ROWS, [0, 1, 2, 3]) == [49, 25, 24]
    assert stretch_bytes(ROWS[1:], [0, 2]) == [25 + 24]
    assert stretch_bytes(pa.concat_tables([ROWS[2:], ROWS[:1]]), [0, 1, 2]) == [24, 49]
