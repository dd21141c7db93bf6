"""Format version 1, pinned. `fixtures/format-1` is as it was released: never write it again."""

import hashlib
from operator import itemgetter

import pytest

from fimbeam.pipeline import Dataset, Recipe, build
from fimbeam.pipeline.cli import main
from fimbeam.transforms.core.versions import versions
from fimbeam.transforms.dataset.manifest import read_manifest
from tests.built import rebuilt, records, shard_hashes
from tests.manual import ROOT

RELEASED = ROOT / "tests/fixtures/format-1"
SOURCE = ROOT / "tests/fixtures/source.jsonl"
SCRUBBED = "README.md"
KEPT_SPLITS = {"mix.validation": 0}


def released_recipe():
    return Recipe().updated(read_manifest(str(RELEASED))["recipe"])


def test_the_released_data_set_opens_whole(tmp_path):
    documents = {(row["repo"], row["path"]): row["text"] for row in records(RELEASED, "documents")}
    assert rebuilt(RELEASED) | rebuilt(RELEASED, split="validation") == documents
    assert len(Dataset(RELEASED)) == read_manifest(str(RELEASED))["counts"]["splits"]["train"]["rows"]
    assert [main([command, str(RELEASED)]) for command in ("verify", "inspect")] == [0, 0]
    recipe = Recipe().updated({"tokenizer.name": RELEASED / "tokenizer"})
    assert build(RELEASED, tmp_path / "again", recipe)["counts"]["kept"] == len(documents)
    build(SOURCE, tmp_path / "rest", recipe.updated({"dedup.against": [str(RELEASED)]}))
    # It is too short for a sketch, and the address in it now has another stand-in.
    assert [row["path"] for row in records(tmp_path / "rest", "index")] == [SCRUBBED]


def test_the_released_recipe_curates_as_it_did_and_splits_by_name(tmp_path):
    build(SOURCE, tmp_path, released_recipe())
    new, old = (sorted(records(it, "documents"), key=itemgetter("repo", "path")) for it in (tmp_path, RELEASED))
    assert [row["path"] for row in new if row["split"] == "validation"] == ["src/m6.py", "src/main.py", "src/m9.py"]
    pairs = zip(new, old, strict=True)
    assert [row["path"] for row, released in pairs if row | {"split": released["split"]} != released] == [SCRUBBED]
    assert records(tmp_path, "rejected") == records(RELEASED, "rejected")


def test_the_released_documents_give_the_released_shards(tmp_path):
    build(RELEASED, tmp_path, released_recipe().updated(KEPT_SPLITS))
    new, old = (shard_hashes(folder, ("train", "validation", "index", "documents")) for folder in (tmp_path, RELEASED))
    if versions()["pyarrow"] != read_manifest(str(RELEASED))["versions"]["pyarrow"]:
        # A Parquet file names its writer's version, so only its rows can be the same.
        for name in [name for name in old if name.endswith(".parquet")]:
            new[name], old[name] = records(tmp_path, name), records(RELEASED, name)
    assert new == old
    assert (tmp_path / "tokenizer/tokenizer.json").read_bytes() == (RELEASED / "tokenizer/tokenizer.json").read_bytes()


@pytest.mark.parametrize(
    ("key", "value", "digest"),
    [
        ("examples.objective", "glm", "74d01c3c512f70dd"),
        ("examples.objective", "span-corruption", "7692981fdc741ab2"),
        ("examples.objective", "mlm", "06148faee38e4a59"),
        ("examples.objective", "pairs", "e3867b40bc978395"),
        ("repo.mode", "repository", "9175a7c293501c8e"),
        ("repo.mode", "cross_file", "37e5586fd7adf562"),
    ],
)
def test_the_other_objectives_give_their_released_shards(tmp_path, key, value, digest):
    settings = {
        "tokenizer.name": RELEASED / "tokenizer",
        "tokenizer.add_sentinels": True,
        "output.formats": ["tfrecord"],
    }
    build(RELEASED, tmp_path, released_recipe().updated(KEPT_SPLITS | settings | {key: value}))
    shards = b"".join(path.read_bytes() for path in sorted((tmp_path / "train").iterdir()))
    assert hashlib.sha256(shards).hexdigest()[:16] == digest
