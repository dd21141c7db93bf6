"""One shard's rows, from the examples in its bucket of the shuffle."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fimbeam.transforms.engine.route import HASH
from fimbeam.transforms.objectives.example import COLUMNS, Column
from fimbeam.transforms.objectives.registry import objective_class
from fimbeam.transforms.pack.rows import EXAMPLE_OFFSETS, pack, padded
from fimbeam.transforms.recipe import Recipe


@dataclass(frozen=True)
class RowFormat:
    columns: tuple[Column, ...]
    formats: tuple[str, ...]
    mode: str
    length: int
    pad_id: int | None
    """None for rows that are not padded."""
    vocabulary_size: int

    @staticmethod
    def of(recipe: Recipe, pad_id: int, vocabulary_size: int) -> "RowFormat":
        objective = objective_class(recipe)
        mode = recipe.pack.mode if recipe.pack.mode != "auto" else "best_fit" if objective.packs else "single"
        return RowFormat(
            columns=(*COLUMNS, *objective.columns(recipe), *[EXAMPLE_OFFSETS] * (mode == "concatenate")),
            formats=tuple(recipe.output.row_formats),
            mode=mode,
            length=recipe.examples.sequence_length,
            pad_id=pad_id if recipe.pack.pad else None,
            vocabulary_size=vocabulary_size,
        )


def shard_rows(examples: pa.Table, form: RowFormat) -> pa.Table:
    order = np.lexsort([examples["tie"].to_numpy(), examples[HASH].to_numpy()])
    rows = pack(examples, order, form.columns, form.mode, form.length)
    return rows if form.pad_id is None else padded(rows, form.columns, form.length, form.pad_id)
