"""The bytes of a table's values. Unlike those of its buffers, they add up to the same however the rows are batched."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_OFFSET_BYTES = 4


def stretch_bytes(table: pa.Table, bounds: Any) -> list[int]:
    """For the rows between each bound and the next."""
    places = np.asarray(bounds, np.int64)
    arrays = (column.chunk(0) for column in table.combine_chunks().columns)
    sizes: list[int] = np.diff(sum(_bytes_before(array, places) for array in arrays)).tolist()
    return sizes


def _bytes_before(array: pa.Array, places: Any) -> Any:
    kind = array.type
    if pa.types.is_list(kind):
        return _OFFSET_BYTES * places + _bytes_before(array.values, array.offsets.to_numpy()[places].astype(np.int64))
    if pa.types.is_string(kind) or pa.types.is_binary(kind):
        lengths = pc.binary_length(array).fill_null(0).to_numpy()
        return _OFFSET_BYTES * places + np.append(0, np.cumsum(lengths))[places]
    if pa.types.is_uint16(kind):
        # These are narrowed only for the trip, and a shard's memory must be planned for their full width.
        kind = pa.int32()
    has_width = pa.types.is_primitive(kind) or pa.types.is_fixed_size_binary(kind)
    return places * (kind.bit_width // 8 if has_width else _OFFSET_BYTES)
