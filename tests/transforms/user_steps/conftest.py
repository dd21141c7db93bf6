import textwrap

import pytest

from fimbeam.pipeline import Recipe, build
from tests.samples import corpus, rows_of, write_files, write_jsonl


@pytest.fixture
def recipe_with(tmp_path, toy_tokenizer):
    def recipe_with(code, steps='use = "rules.py:step"', files=(), settings=()):
        """A recipe file with the code beside it, in a folder that is not the current one."""
        texts = {"rules.py": textwrap.dedent(code).lstrip(), "recipe.toml": f"[[steps]]\n{steps}\n", **dict(files)}
        recipe = Recipe.from_file(write_files(tmp_path / "project", texts) / "recipe.toml")
        usual = {"tokenizer.name": toy_tokenizer, "output.formats": ["parquet", "documents"], "dedup.near": False}
        return recipe.updated(usual | dict(settings))

    return recipe_with


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(6, repos=1)))


@pytest.fixture
def run(tmp_path, source):
    def run(recipe, inputs=source, name="out", **options):
        build(inputs, tmp_path / name, recipe, overwrite=True, **options)
        return tmp_path / name

    return run
