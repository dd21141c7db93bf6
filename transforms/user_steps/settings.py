"""An entry of the recipe's `[[steps]]`."""

import os
from typing import Any, Self

import msgspec

from fimbeam.transforms import storage


class StepSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    use: str
    options: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if not self.place or not self.name.isidentifier():
            raise ValueError('`use` must be "FILE.py:NAME" or "MODULE:NAME"')
        # They are published in the manifest, and tell one run's work from another's.
        msgspec.json.encode(self.options)

    @property
    def place(self) -> str:
        return self.use.rpartition(":")[0]

    @property
    def name(self) -> str:
        return self.use.rpartition(":")[2]

    @property
    def is_file(self) -> bool:
        return self.place.lower().endswith(".py") or "/" in self.place

    def beside(self, recipe_file: str) -> Self:
        """With its file looked for in the recipe's folder."""
        if not self.is_file or os.path.isabs(self.place) or storage.is_remote(self.place):
            return self
        folder = os.path.dirname(storage.absolute(recipe_file))
        return msgspec.structs.replace(self, use=storage.absolute(storage.join(folder, self.use)))
