"""Scrubbing, for other Beam pipelines."""

from typing import Any

import apache_beam as beam

from fimbeam.transforms.filter.curate import apply_scrub
from fimbeam.transforms.filter.transform import curated
from fimbeam.transforms.recipe import Recipe


class ScrubCode(beam.PTransform):
    """Replaces secrets and personal data in `Document`s and `Reject`s."""

    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        self.recipe = recipe or Recipe()

    def expand(self, records: Any) -> Any:
        return records | beam.FlatMap(curated, apply_scrub, self.recipe)
