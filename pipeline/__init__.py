"""Build a data set and read it. Only what is listed here is supported."""

from typing import TYPE_CHECKING

from fimbeam.transforms.core.exports import lazy_exports

if TYPE_CHECKING:
    from fimbeam.pipeline.collation import collate
    from fimbeam.pipeline.job import build
    from fimbeam.transforms.dataset.reader import Dataset
    from fimbeam.transforms.recipe import Recipe
    from fimbeam.transforms.tokenizers.families import load_tokenizer

__all__ = ["Dataset", "Recipe", "build", "collate", "load_tokenizer"]

_NAMES = {
    ".collation": ["collate"],
    ".job": ["build"],
    "..transforms.dataset.reader": ["Dataset"],
    "..transforms.recipe": ["Recipe"],
    "..transforms.tokenizers.families": ["load_tokenizer"],
}
__getattr__ = lazy_exports(__name__, _NAMES)
