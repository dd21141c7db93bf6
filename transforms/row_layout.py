"""From a recipe to the columns and packing of its rows. It is apart from the steps, which `verify` does without."""

from fimbeam.transforms.dataset.manifest import RowFacts
from fimbeam.transforms.dataset.megatron import id_type
from fimbeam.transforms.dataset.rows import COLUMNS, EXAMPLE_OFFSETS, TRAINING_COLUMNS
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.pack.rows import Packer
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


def row_facts(recipe: Recipe, vocabulary_size: int) -> RowFacts:
    """What the manifest says of the rows."""
    packer, formats = packer_for(recipe, pad_id=0), recipe.output.formats
    stored = [it for it in packer.columns if it.name in TRAINING_COLUMNS or not recipe.output.separate_provenance]
    features = {column.name: "string" if column.type == "string" else "int64" for column in stored}
    return RowFacts(
        packing=packer.mode,
        loses=objective_class(recipe.example_spec).loses,
        columns={column.name: {"type": column.type, "per": column.per} for column in packer.columns},
        tfrecord_features=features if "tfrecord" in formats else None,
        megatron_type=id_type(vocabulary_size) if "megatron" in formats else None,
    )
