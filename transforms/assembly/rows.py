"""How a recipe's examples become rows."""

from fimbeam.transforms.dataset.rows import COLUMNS, EXAMPLE_OFFSETS
from fimbeam.transforms.objectives.registry import objective_class
from fimbeam.transforms.pack.shard import Packer
from fimbeam.transforms.recipe import Recipe


def packer_for(recipe: Recipe, pad_id: int) -> Packer:
    spec, mode = recipe.example_spec, recipe.pack.mode
    objective = objective_class(spec)
    if mode == "auto":
        mode = "best_fit" if objective.packs else "single"
    columns = (*COLUMNS, *objective.columns(spec))
    if mode == "concatenate":
        columns += (EXAMPLE_OFFSETS,)
    return Packer(columns, mode, recipe.examples.sequence_length, pad_id if recipe.pack.pad else None)
