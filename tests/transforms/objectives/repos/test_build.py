"""Whole builds of repository-level examples."""

import random

import pytest

from fimbeam.pipeline import build
from fimbeam.pipeline.cli import main
from fimbeam.transforms import MakeExamples
from fimbeam.transforms.dataset.manifest import fim_rate
from fimbeam.transforms.objectives.repos import wiring
from tests.built import examples, rebuilt, records, shard_hashes
from tests.samples import python_file, rows_of, write_jsonl

# In each repo, a file imports the next one, so the order of dependencies is the reverse of that by path.
KEPT = {
    (f"repo{n % 2}", f"m{n:02}.py"): f"import m{n + 2:02}\n" + python_file(n, 9 if n % 11 == 0 else 1)
    for n in range(30)
} | {("", f"loose{n}.py"): f"import loose{n + 1}\n" + python_file(50 + n, 1) for n in range(3)}
DOCUMENTS = KEPT | {("zcopy", "again.py"): KEPT["repo1", "m05.py"], ("repo0", "empty.py"): ""}


@pytest.fixture
def recipe(toy_recipe):
    settings = {"repo.mode": "repository", "tokenizer.add_sentinels": True, "examples.sequence_length": 700}
    return toy_recipe.updated(settings | {"run.skip": ["grammar"]})


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", rows_of(DOCUMENTS))


@pytest.mark.parametrize(("mode", "order"), [("repository", "random"), ("cross_file", "dependencies")])
def test_the_guarantees_hold(tmp_path, source, recipe, monkeypatch, mode, order):
    monkeypatch.setattr(wiring, "group_bytes", lambda _: 5000)
    mix = {"validation": 0.25, "epochs": 2}
    recipe = recipe.updated({"repo": {"mode": mode, "order": order}, "mix": mix})
    recipe = recipe.updated({"output.formats": ["parquet", "tfrecord", "megatron", "documents"]})
    manifest = build(source, out := tmp_path / "out", recipe, workers=1)

    index = {row["id"]: row for row in records(out, "index")}
    assert {(row["path"], row["reason"]) for row in records(out, "rejected")} == {
        ("again.py", "duplicate"),
        ("empty.py", "empty"),
    }
    assert rebuilt(out) | rebuilt(out, split="validation") == KEPT
    assert rebuilt(out, epoch=1) == rebuilt(out)
    assert {(row["repo"], row["path"]): row["text"] for row in records(out, "documents")} == KEPT
    for split, counts in manifest["counts"]["splits"].items():
        assert counts["tokens"] == sum(row["tokens"] for row in index.values() if row["split"] == split)
        for example in examples(out, split):
            ((repo, found),) = {
                (index[it.document_id]["repo"], index[it.document_id]["split"]) for it in example.pieces
            }
            assert found == split
            assert repo or len(example.pieces) == 1
    assert max(len(example.pieces) for example in examples(out)) > 1
    assert main(["verify", str(out)]) == 0

    rows = rows_of(DOCUMENTS)
    random.Random(0).shuffle(rows)
    monkeypatch.setattr("fimbeam.pipeline.plan._FILES_PER_TASK", 10)
    monkeypatch.setattr(wiring, "_BUCKET_BYTES", 8000)
    spread = recipe.updated({"read.batch_bytes": 2048, "run.fan_out": 2})
    again = build(write_jsonl(tmp_path / "shuffled.jsonl", rows), tmp_path / "again", spread, workers=1)
    assert shard_hashes(tmp_path / "again") == shard_hashes(out)
    assert again["counts"] == manifest["counts"]


def test_files_follow_their_imports_and_only_an_examples_last_counts_towards_the_rate(tmp_path, source, recipe):
    settings = {"repo.template": "qwen", "examples.sequence_length": 1 << 16, "fim.rate": 1}
    manifest = build(source, out := tmp_path / "out", recipe.updated(settings), workers=1)
    paths = {row["id"]: row["path"] for row in records(out, "index")}
    found = sorted([paths[piece.document_id] for piece in example.pieces] for example in examples(out))
    assert found[3:] == [[f"m{n:02}.py" for n in range(last, -1, -2)] for last in (28, 29)]
    assert (manifest["counts"]["layouts"]["leading"], fim_rate(manifest)) == (28, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"examples.objective": "glm"}, "one file at a time"),
        ({"tokenizer.name": "", "tokenizer.family": "tree", "examples.objective": "causal"}, "whole files only"),
        ({"tokenizer.add_sentinels": False}, "no token for repo_name, file_sep.*repository mode.*--add-sentinels"),
        ({"repo.mode": "cross_file", "repo.template": "starcoder"}, "holds one file"),
        ({"output.formats": ["megatron"], "fim.completion_mask": True}, "need completion_mask"),
    ],
)
def test_what_makes_no_sense_is_refused_before_the_job(tmp_path, source, recipe, settings, message):
    with pytest.raises(ValueError, match=message):
        build(source, tmp_path / "out", recipe.updated(settings))
    assert not (tmp_path / "out").exists()


def test_the_exported_transform_takes_one_file_at_a_time(tmp_path, recipe):
    with pytest.raises(ValueError, match="one file at a time"):
        MakeExamples(tmp_path, recipe)
