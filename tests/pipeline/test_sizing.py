"""Shards follow what is written, however much larger than the text that is."""

import pytest

from fimbeam.pipeline import Dataset, build
from fimbeam.transforms.dataset.manifest import files_in
from tests.built import rebuilt, records, shard_hashes
from tests.samples import corpus, python_file, rows_of, write_jsonl

TINY = {("r", f"m{number}.py"): f"x = {number}\n" for number in range(200)}
IMPORTERS = {("r", f"m{number}.py"): f"import big\nx = {number}\n" for number in range(100)}
IMPORTERS["r", "big.py"] = python_file(0, 20)
PADDED = {"examples.objective": "mlm", "tokenizer.add_sentinels": True, "pack.pad": True}
CROSS_FILE = {"repo.mode": "cross_file", "repo.template": "deepseek", "examples.sequence_length": 4096}


@pytest.fixture
def run(tmp_path, toy_recipe):
    def built(rows, settings, name="out", workers=1):
        source = write_jsonl(tmp_path / f"{name}.jsonl", rows)
        recipe = toy_recipe.updated({"run.skip": ["all"]} | settings)
        return build(source, tmp_path / name, recipe, workers=workers)

    return built


def test_padding_counts_towards_a_shard(run, tmp_path):
    manifest = run(rows_of(TINY), PADDED | {"output.shard_bytes": 40_960})
    # 200 rows of 256 ids and 256 labels, of 4 bytes each.
    assert len(files_in(manifest, "train")) == 10
    assert rebuilt(tmp_path / "out") == TINY


def test_context_counts_towards_a_shard(run, tmp_path):
    manifest = run(rows_of(IMPORTERS), CROSS_FILE | {"output.shard_bytes": 200_000})
    # 8 kB of text give 1 MB of ids.
    assert len(files_in(manifest, "train")) == 5
    assert rebuilt(tmp_path / "out") == IMPORTERS


def test_rows_that_are_about_as_large_as_their_text_are_not_cut(run):
    files = corpus(60)
    manifest = run(rows_of(files), {})
    assert len(files_in(manifest, "train")) == sum(len(text.encode()) for text in files.values()) // 16384


def test_cutting_keeps_the_order_of_the_rows(run, tmp_path):
    run(rows_of(TINY), PADDED | {"output.shard_bytes": 1024}, "cut")
    assert len(files_in(run(rows_of(TINY), PADDED | {"output.shard_bytes": 1 << 20}, "whole"), "train")) == 1
    cut, whole = ([row["input_ids"].tolist() for row in Dataset(tmp_path / name)] for name in ("cut", "whole"))
    assert cut == whole


@pytest.mark.parametrize(("files", "settings"), [(TINY, PADDED), (IMPORTERS, CROSS_FILE)], ids=["padded", "cross_file"])
def test_cut_shards_do_not_depend_on_batches_or_workers(run, tmp_path, monkeypatch, files, settings):
    settings = settings | {"output.shard_bytes": 8192, "mix.epochs": 12, "output.formats": ["parquet", "documents"]}
    rows = rows_of(files)[-30:]
    run(rows, settings, "one")
    run(rows[::-1], settings | {"read.batch_bytes": 1024, "run.fan_out": 2}, "many", workers=2)
    for module in ("objectives.sender", "write.cut"):
        monkeypatch.setattr(f"fimbeam.transforms.{module}._HELD_BYTES", 100_000)
    run(rows, settings, "spilt")
    assert shard_hashes(tmp_path / "one") == shard_hashes(tmp_path / "many") == shard_hashes(tmp_path / "spilt")


def test_long_columns_count_towards_a_shard_of_records(run, tmp_path, monkeypatch):
    monkeypatch.setattr("fimbeam.pipeline.plan._TABLE_BYTES", 500_000)
    rows = [row | {"notes": "n" * 10_000} for row in rows_of(TINY)]
    settings = {"read.keep_columns": ["notes"], "output.formats": ["documents"], "output.shard_bytes": 400_000}
    manifest = run(rows, settings)
    assert [len(files_in(manifest, folder)) for folder in ("index", "documents")] == [4, 5]
    assert len(records(tmp_path / "out", "index")) == len(records(tmp_path / "out", "documents")) == 200
