"""The row formats. Each turns a shard's rows into files, by suffix. An entry here and in the settings adds one."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from fimbeam.transforms.write.megatron import megatron_files
from fimbeam.transforms.write.parquet import parquet_file
from fimbeam.transforms.write.tfrecord import tfrecord_file

FORMATS: dict[str, Callable[[pa.Table, int], dict[str, Any]]] = {
    "parquet": lambda rows, _: {".parquet": parquet_file(rows)},
    "tfrecord": lambda rows, _: {".tfrecord": tfrecord_file(rows)},
    "megatron": lambda rows, vocabulary: dict(zip((".bin", ".idx"), megatron_files(rows, vocabulary), strict=True)),
}
