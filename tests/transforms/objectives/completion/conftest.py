import warnings

import pytest

from fimbeam.pipeline import Recipe, build
from tests.samples import byte_tokenizer, rows_of, write_jsonl

QWEN = ["<|endoftext|>", "<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>", "<|repo_name|>", "<|file_sep|>"]


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    tokenizer = byte_tokenizer(tmp_path_factory.mktemp("qwen") / "tokenizer.json", QWEN)
    settings = {"examples.objective": "completion", "output.formats": ["parquet", "jsonl"], "run.skip": ["quality"]}
    return Recipe().updated(settings | {"tokenizer.name": tokenizer})


@pytest.fixture
def built(tmp_path_factory, recipe):
    """Builds files, given by repo and path, and returns the folder. Warnings are in its manifest."""

    def run(files, settings=(), workers=1):
        home = tmp_path_factory.mktemp("completion")
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            build(
                write_jsonl(home / "rows.jsonl", rows_of(files)),
                home / "out",
                recipe.updated(dict(settings)),
                workers=workers,
            )
        return home / "out"

    return run
