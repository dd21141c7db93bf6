"""`read.keep_columns` and `select.min_scores`."""

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.pipeline import build
from fimbeam.transforms.core.errors import RequestError
from tests.built import records, shard_hashes
from tests.samples import write_files, write_jsonl
from tests.transforms.scrub.plain import unnumbered

ADDRESS = "jane.doe" + "@gmail.com"


def rows(*extras, suffix="py"):
    return [{"repo": "r", "path": f"{n}.{suffix}", "text": f"x = {n}\n", **extra} for n, extra in enumerate(extras)]


@pytest.fixture
def run(tmp_path, toy_recipe):
    def run(source, keep=(), name="out", **settings):
        if isinstance(source, list):
            source = write_jsonl(tmp_path / "rows.jsonl", source)
        usual = {"read.keep_columns": keep, "output.formats": ["documents"], "run.skip": ["grammar", "dedup"]}
        build(source, tmp_path / name, toy_recipe.updated(usual).updated(settings), overwrite=True)
        return tmp_path / name

    return run


def test_kept_columns_reach_the_index_and_the_documents_with_one_type_in_all_shards(run, tmp_path):
    first = {"n": 1, "x": 1, "ok": True, "by": ADDRESS, "tags": ["a"], "mixed": 1, "size": 7, "meta": {"score": 2}}
    source = rows(first, {"n": 2, "x": 0.5, "mixed": "one"}, *[{"n": None}] * 400)
    keep = ["n", "x", "ok", "by", "tags", "mixed", "size", "meta.score"]
    out = run(source, keep, output={"shard_bytes": 1024})
    expected = {"n": 1, "x": 1.0, "ok": True, "tags": '["a"]', "mixed": "1"}
    expected |= {"user_size": 7, "size": 6, "meta.score": 2}
    for table in ("index", "documents"):
        found = next(row for row in records(out, table) if row["path"] == "0.py")
        assert {name: found[name] for name in expected} == expected
        assert unnumbered(found["by"]) == "user@example.com"
    assert len(list((out / "documents").iterdir())) > 1
    loaded = datasets.load_dataset(str(out), split="train", cache_dir=str(tmp_path / "cache"))
    assert [loaded.features[name].dtype for name in ("n", "x", "ok", "mixed")] == ["int64", "float64", "bool", "string"]
    assert shard_hashes(run(out, name="again", output={"shard_bytes": 1024})) == shard_hashes(out)


def test_parquet_another_letter_case_and_another_order_give_the_same_shards(run, tmp_path):
    # Two records of one file, which differ only in the kept column.
    source = [*rows({"score": 1}, {"score": 3}), *rows({"score": 2})]
    for skip in (["grammar"], ["grammar", "dedup"]):
        expected = shard_hashes(run(source, ["score"], run={"skip": skip}))
        table = pa.Table.from_pylist(source[::-1]).rename_columns({"score": "Score"})
        pq.write_table(table, parquet := tmp_path / "rows.parquet")
        assert shard_hashes(run(parquet, ["score"], run={"skip": skip})) == expected


def test_no_row_need_have_every_kept_column(run):
    index = records(run(rows({"a": 1}, {"b": 2}), ["a", "b"]), "index")
    assert [(row["a"], row["b"]) for row in index] == [(1, None), (None, 2)]


def test_one_threshold_or_one_for_each_language(run):
    source = rows({"s": 1}, {"s": 2}, {}, {"s": "high"}, {"s": "2.5"}) + rows({"s": 1}, {}, suffix="go")

    def rejected(least):
        out = run(source, ["s"], select={"min_scores": {"s": least}})
        return {row["path"]: f"{row['reason']}: {row['detail']}" for row in records(out, "rejected")}

    python = {
        "0.py": "low_score: s is 1, below 2",
        "2.py": "no_score: s is missing",
        "3.py": "no_score: s is not a number",
    }
    assert rejected(2) == python | {"0.go": python["0.py"], "1.go": python["2.py"]}
    assert rejected({"Python": 2}) == python
    assert rejected({"python": 2, "default": 1}) == python | {"1.go": python["2.py"]}


def test_curated_documents_are_filtered_by_the_columns_that_they_hold(run):
    curated = run(rows({"s": 1}, {"s": 2}), ["s"], name="curated")
    assert [row["path"] for row in records(run(curated, select={"min_scores": {"s": 2}}), "index")] == ["1.py"]
    assert len(records(run(curated, ["lines"], select={"min_scores": {"lines": 1}}), "index")) == 2


def test_a_threshold_for_a_language_that_no_file_has_is_noted(tmp_path, toy_recipe):
    recipe = toy_recipe.updated({"read.keep_columns": ["s"], "select.min_scores": {"s": {"pyhton": 2}}})
    notes = build(write_jsonl(tmp_path / "rows.jsonl", rows({"s": 1})), tmp_path / "out", recipe)["notes"]
    assert notes == ["select.min_scores.s names 'pyhton', but no file is in that language."]


def test_a_setting_that_cannot_apply_is_refused(run, tmp_path):
    with pytest.raises(RequestError, match=r"no column 'scor', which read\.keep_columns names.*score"):
        run(rows({"score": 1}), ["scor"])
    with pytest.raises(RequestError, match="applies to data sets of rows"):
        run(write_files(tmp_path / "src", {"a.py": "x = 1\n"}), ["score"])
    with pytest.raises(RequestError, match=r"min_scores names 'score'.*keep_columns"):
        run(rows({"score": 1}), select={"min_scores": {"score": 1}})
    assert not (tmp_path / "out").exists()
