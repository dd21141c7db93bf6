"""One shard's rows, from the examples in its bucket of the shuffle."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.engine import HASH
from fimbeam.transforms.pack.rows import pack, padded


@dataclass(frozen=True)
class Packer:
    columns: tuple[Column, ...]
    mode: str
    length: int
    pad_id: int | None
    """None for rows that are not padded."""

    def __call__(self, examples: pa.Table) -> pa.Table:
        order = np.lexsort([examples["tie"].to_numpy(), examples[HASH].to_numpy()])
        rows = pack(examples, order, self.columns, self.mode, self.length)
        return rows if self.pad_id is None else padded(rows, self.columns, self.length, self.pad_id)
