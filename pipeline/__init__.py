"""Build a data set and read it. Only what is listed here is supported."""

from typing import TYPE_CHECKING

from fimbeam.transforms.core.exports import lazy_exports

if TYPE_CHECKING:
    from fimbeam.pipeline.batches import collate
    from fimbeam.pipeline.dataset import Dataset
    from fimbeam.pipeline.job import build
    from fimbeam.transforms.recipe import Recipe
    from fimbeam.transforms.tokenize.families import load_tokenizer

__all__ = ["Dataset", "Recipe", "build", "collate", "load_tokenizer"]

__getattr__ = lazy_exports(
    __name__,
    {
        "Dataset": ".dataset",
        "Recipe": "..transforms.recipe",
        "build": ".job",
        "collate": ".batches",
        "load_tokenizer": "..transforms.tokenize.families",
    },
)
