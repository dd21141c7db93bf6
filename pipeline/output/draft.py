"""Drafts the manifest of a finished job, and names the final place of each of its files."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from fimbeam.pipeline.manifest import FORMAT_VERSION, Manifest, counts_of, versions
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import Request
from fimbeam.transforms.dataset.megatron import id_type
from fimbeam.transforms.engine.tally import Written
from fimbeam.transforms.objectives.registry import objective_class
from fimbeam.transforms.pack.shard import RowFormat
from fimbeam.transforms.tokenizers.shipping import Shipment

_LISTED_INPUTS = 1000


def draft_manifest(request: Request, plan: Plan) -> tuple[Manifest, dict[str, str]]:
    """The manifest, and for each shard that it lists the work file to move there."""
    tally, recipe = plan.tally, request.recipe
    shipment = Shipment.read(plan.tokenizer) if plan.tokenizer else None
    shards = dict(_numbered(tally.files))
    counts = counts_of(tally)
    manifest = {
        "format_version": FORMAT_VERSION,
        "versions": versions(),
        "request": request.digest(tally.counts["listing"]),
        # Base names, since a data set gets published and whole paths tell of the machine.
        "inputs": list(map(os.path.basename, request.inputs[:_LISTED_INPUTS])),
        "input_count": len(request.inputs),
        "recipe": recipe.to_dict(),
        "tokenizer": asdict(shipment.facts) if shipment else None,
        "rows": _rows(form, objective_class(recipe).loses) if (form := plan.row_format()) else None,
        "counts": counts,
        "held_out": ("repos" if plan.assign().by_repo else "files") if recipe.mix.validation else None,
        "timed_out": tally.samples.get("parser_timeout", []),
        "quarantined": tally.samples.get("damaged_container", []),
        "notes": [*(shipment.notes if shipment else ()), *_notes(request, counts)],
        "files": [
            {"path": path, "size": shard.size, "sha256": shard.sha256, "rows": shard.rows}
            | ({"tokens": shard.tokens} if shard.tokens else {})
            for path, shard in shards.items()
        ],
    }
    return manifest, {path: shard.location for path, shard in shards.items()}


def _numbered(files: list[Written]) -> Iterator[tuple[str, Written]]:
    """A bucket that got no row wrote no shard, and leaves no gap in the numbers."""
    for folder, in_folder in groupby(sorted(files), lambda file: file.folder):
        shards = [list(shard) for _, shard in groupby(in_folder, lambda file: file.number)]
        digits = max(5, len(str(len(shards) - 1)))
        for number, shard in enumerate(shards):
            yield from ((f"{folder}/part-{number:0{digits}}{file.suffix}", file) for file in shard)


def _rows(form: RowFormat, loses: str) -> dict[str, Any]:
    return {
        "packing": form.mode,
        "loses": loses,
        "columns": {column.name: {"type": column.type, "per": column.per} for column in form.columns},
        "tfrecord_features": {column.name: "string" if column.type == "string" else "int64" for column in form.columns}
        if "tfrecord" in form.formats
        else None,
        "megatron_type": id_type(form.vocabulary_size) if "megatron" in form.formats else None,
    }


def _notes(request: Request, counts: dict[str, Any]) -> Iterator[str]:
    recipe = request.recipe
    if recipe.mix.validation and "validation" not in counts["splits"]:
        yield "No file was drawn for validation. Raise --validation, or change --seed."
    if "train" not in counts["splits"]:
        yield "Every file was drawn for validation. Lower --validation, or change --seed."
    if "megatron" in recipe.output.formats and not recipe.pack.pad and recipe.pack.mode != "concatenate":
        yield (
            "Megatron joins rows and cuts them again, which splits examples. "
            "With --set pack.pad=true, each of its windows is one row."
        )
    for language in sorted(recipe.mix.by_language.keys() - counts["languages"].keys() - {""}):
        yield f"mix.language_weights names {language!r}, but no file is in that language."
