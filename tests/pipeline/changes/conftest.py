import itertools
import warnings

import pytest

from fimbeam.pipeline import Recipe, build
from tests.histories import history, imported
from tests.samples import byte_tokenizer

CONTROLS = ["<|endoftext|>", "<commit_before>", "<commit_msg>", "<commit_after>", "<filename>", "<|file_sep|>"]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """150 commits, of which 50 come after 2024-02-22."""
    return imported(tmp_path_factory.mktemp("history") / "shop.git", history(150))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds next-edit examples, unless the settings say otherwise, and gives the folder."""
    home, numbers = tmp_path_factory.mktemp("changes"), itertools.count()
    usual = {
        "examples.objective": "next-edit",
        "output.formats": ["parquet", "jsonl"],
        "tokenizer.name": byte_tokenizer(home / "tokenizer.json", CONTROLS),
    }

    def built(inputs, settings=(), workers=1):
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            build(
                inputs, folder := home / str(next(numbers)), Recipe().updated(usual | dict(settings)), workers=workers
            )
        return folder

    return built


@pytest.fixture(scope="session")
def edits(built, shop):
    return built(shop, {"read.cut_off": "2024-02-22T22:00", "mix.validation": 0.2})


@pytest.fixture(scope="session")
def commits(built, shop):
    return built(shop, {"examples.objective": "commit", "read.cut_off": "2024-02-22T22:00", "mix.validation": 0.2})
