"""Repository-level examples in Beam: files are ordered by their facts alone, and then their texts follow."""

from typing import Any

import apache_beam as beam

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.transform import Run
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.repos.encoding import EncodeGroups, SendToGroups
from fimbeam.transforms.objectives.repos.order import group_bytes
from fimbeam.transforms.objectives.repos.ordering import GroupRepoFiles, ListRepoFiles
from fimbeam.transforms.recipe import Recipe

_BUCKET_FILES = 20_000
_BUCKET_BYTES = 8 * MIB


class OrderRepos(beam.PTransform):
    """Takes the parts with their verdicts, of `files` files, and leaves them on the route `parts` with their places."""

    def __init__(self, recipe: Recipe, work: str, files: int, parts: Route) -> None:
        super().__init__()
        self.recipe = recipe
        self.work = work
        self.parts = parts
        self.repos = Route("repos", files // _BUCKET_FILES + 1, recipe.run.fan_out)

    def expand(self, results: Any) -> Any:
        results |= Run(ListRepoFiles(self.recipe.repo.reads_imports, self.repos, self.parts), self.work, "part")
        return results | Run(GroupRepoFiles(self.recipe, group_bytes(self.recipe), self.parts), self.work, self.repos)


class EncodeRepos(beam.PTransform):
    """Does what `Encode` does, to what `OrderRepos` left. Its groups hold `size` bytes in all."""

    def __init__(self, encode: Encode, work: str, size: int, parts: Route) -> None:
        super().__init__()
        self.fields = (encode.recipe, encode.tokenizer, encode.routes)
        self.work = work
        self.parts = parts
        self.groups = Route("groups", size // _BUCKET_BYTES + 1, encode.recipe.run.fan_out)

    def expand(self, results: Any) -> Any:
        results |= Run(SendToGroups(*self.fields, self.groups), self.work, self.parts)
        return results | Run(EncodeGroups(*self.fields), self.work, self.groups)
