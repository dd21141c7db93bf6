import os

# Cloud client libraries would otherwise look for credentials at a metadata address.
os.environ["NO_GCE_CHECK"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import pytest
from hypothesis import settings

from fimbeam.pipeline import Recipe
from tests import needs
from tests.samples import byte_tokenizer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_tokenizer(tmp_path_factory):
    """The path of a small tokenizer of the stablecode preset: end 0, prefix 1, middle 2, suffix 3, pad 4."""
    controls = ["<|endoftext|>", "<fim_prefix>", "<fim_middle>", "<fim_suffix>", "<fim_pad>"]
    return byte_tokenizer(tmp_path_factory.mktemp("toy") / "tokenizer.json", controls)


@pytest.fixture
def toy_recipe(toy_tokenizer):
    """Short rows and small shards, so that a small corpus has long files and several shards."""
    settings = {"tokenizer.name": toy_tokenizer, "examples.sequence_length": 256, "output.shard_bytes": 16384}
    return Recipe().updated(settings)


@pytest.fixture
def plain_git(monkeypatch):
    """As a user without any configuration has it."""
    needs.program("git")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
