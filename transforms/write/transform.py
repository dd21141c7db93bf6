"""Writing, for other Beam pipelines."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.dataset.formats import format_class
from fimbeam.transforms.recipe import Recipe


class WriteRows(beam.PTransform):
    """Writes each shard of `PackRows` as `folder/part-00000.parquet`, in the recipe's formats, and gives the paths."""

    def __init__(self, folder: str | os.PathLike[str], recipe: Recipe | None = None) -> None:
        super().__init__()
        self.folder = os.fspath(folder)
        self.formats = (recipe or Recipe()).output.row_formats

    def expand(self, shards: Any) -> Any:
        return shards | beam.FlatMap(_write, self.folder, self.formats)


def _write(shard: tuple[int, pa.Table], folder: str, formats: list[str]) -> Iterator[str]:
    number, rows = shard
    vocabulary_size = int(rows.schema.metadata[b"vocabulary_size"])
    for name in formats:
        for suffix, data in format_class(name).files(rows.replace_schema_metadata(), vocabulary_size).items():
            storage.write(path := storage.join(folder, f"part-{number:05}{suffix}"), data)
            yield path
