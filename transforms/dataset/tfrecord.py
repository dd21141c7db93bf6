"""TFRecord files of `tf.train.Example`s, written without TensorFlow. Each column is an int64 or a bytes list."""

import struct
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import google_crc32c
import numpy as np
import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.dataset.rows import flat
from fimbeam.transforms.dataset.shard import Row, Shard

_BATCH_ROWS = 64


class TfRecordShard(Shard):
    suffix = ".tfrecord"

    @staticmethod
    def files(rows: pa.Table, vocabulary_size: int) -> dict[str, Any]:
        return {".tfrecord": tfrecord_file(rows)}

    def __len__(self) -> int:
        return len(self._starts) - 1

    def stored_row(self, index: int) -> Row:
        start, end = self._starts[index : index + 2]
        features = parse_record(storage.read(self.path, start, end - start))
        facts = self.manifest["rows"]
        types = {name: facts["columns"][name]["type"] for name in facts["tfrecord_features"]}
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


def tfrecord_file(rows: pa.Table) -> bytearray:
    file = bytearray()
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = rows.slice(start, _BATCH_ROWS)
        for entries in zip(*(_entries(name, batch[name]) for name in batch.column_names), strict=True):
            example = _field(1, b"".join(entries))
            length = struct.pack("<Q", len(example))
            file += b"".join([length, masked_crc(length), example, masked_crc(example)])
    return file


def masked_crc(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _entries(name: str, column: pa.ChunkedArray) -> Iterator[bytes]:
    """For each row, the column's entry in the map of features."""
    if pa.types.is_string(column.type.value_type):
        features = (_field(1, b"".join(_field(1, text.encode()) for text in row)) for row in column.to_pylist())
    else:
        offsets, values = flat(column)
        data, ends = _varints(values.to_numpy())
        features = (_field(3, _field(1, data[start:end])) for start, end in pairwise(ends[offsets].tolist()))
    return (_field(1, _field(1, name.encode()) + _field(2, feature)) for feature in features)


def _varints(values: Any) -> tuple[bytes, Any]:
    """The values as protocol buffer varints, and where each starts, the end included."""
    rest = values.astype(np.int64).view(np.uint64)
    width = max(1, -(-int(rest.max(initial=0)).bit_length() // 7))
    groups, used = np.empty((len(rest), width), np.uint8), np.ones((len(rest), width), bool)
    sizes = np.ones(len(rest), np.int64)
    for place in range(width):
        more = rest > 0x7F
        groups[:, place] = rest.astype(np.uint8) & 0x7F | more.view(np.uint8) << 7
        if place + 1 < width:
            used[:, place + 1] = more
            sizes += more
            rest = rest >> np.uint64(7)
    return groups[used].tobytes(), np.concatenate([[0], np.cumsum(sizes)])


def _field(number: int, payload: bytes) -> bytes:
    """A length-delimited protocol buffer field."""
    head, length = bytearray([number << 3 | 2]), len(payload)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + payload


def parse_record(record: bytes) -> dict[str, Any]:
    """The features of one record as written here: an int64 array or a list of strings for each."""
    example = record[12:-4]
    if masked_crc(example) != record[-4:]:
        raise ValueError("a record does not match its checksum")
    features: dict[str, Any] = {}
    ((_, entries),) = _fields(example)
    for _, entry in _fields(entries):
        (_, name), (_, feature) = _fields(entry)
        ((kind, values),) = _fields(feature)
        items = [item for _, item in _fields(values)]
        features[name.decode()] = [item.decode() for item in items] if kind == 1 else _numbers(items[0])
    return features


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(message):
        number, length = message[position] >> 3, 0
        for shift in range(0, 64, 7):
            position += 1
            length |= (message[position] & 0x7F) << shift
            if message[position] < 0x80:
                break
        start = position + 1
        position = start + length
        yield number, message[start:position]


def _numbers(varints: bytes) -> Any:
    data = np.frombuffer(varints, np.uint8)
    ends = np.flatnonzero(data < 0x80) + 1
    sizes = np.diff(ends, prepend=0)
    places = np.arange(len(data)) - np.repeat(ends - sizes, sizes)
    return np.add.reduceat((data & 0x7F).astype(np.int64) << 7 * places, ends - sizes)
