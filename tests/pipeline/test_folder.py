"""What a build does to its output folder."""

import gzip
import json
from contextlib import nullcontext
from importlib import metadata

import pytest

from fimbeam.pipeline import Recipe, build, job
from fimbeam.pipeline.cli import main
from fimbeam.pipeline.output.folder import Folder
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.read.inputs import Glimpse
from tests.built import rebuilt
from tests.samples import corpus, python_file, rows_of, write, write_jsonl, write_tree


@pytest.fixture
def recipe(toy_recipe):
    return toy_recipe.updated({"run.skip": ["all"], "output.shard_bytes": 4096})


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(20)))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_manifest_lists_every_file_and_no_shard_is_empty(tmp_path, recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of({("r", "a.py"): python_file(0, 30)}))
    settings = {"output.shard_bytes": 1024, "examples.sequence_length": 2048}
    manifest = build(source, out := tmp_path / "out", recipe.updated(settings))
    assert {file["path"] for file in manifest["files"]} == contents(out).keys() - {"manifest.json"}
    shards = [file for file in manifest["files"] if file["path"].startswith("train/")]
    assert [file["path"] for file in shards] == [f"train/part-{n:05}.parquet" for n in range(len(shards))]
    assert 1 < len(shards) < 6 and all(file["rows"] for file in shards)
    assert json.loads((out / "manifest.json").read_text()) == manifest


def test_a_finished_folder_is_left_alone(tmp_path, source, recipe):
    build(source, out := tmp_path / "out", recipe)
    before = contents(out)
    read_back = Recipe().updated(recipe.to_dict())
    assert not job.run_build([str(source)], str(out), read_back, 0, False, []).built
    with pytest.raises(RequestError, match=r"another recipe.*--overwrite"):
        build(source, out, recipe.updated({"run.seed": 1}))
    write_jsonl(source, rows_of(corpus(21)))
    with pytest.raises(RequestError, match=r"other input.*--overwrite"):
        build(source, out, recipe)
    assert contents(out) == before


def test_overwrite_deletes_only_what_fimbeam_wrote(tmp_path, source, recipe):
    (out := tmp_path / "out").mkdir()
    (out / "notes.txt").write_text("mine")
    with pytest.raises(RequestError, match=r"already holds notes\.txt"):
        build(source, out, recipe)
    build(source, out, recipe.updated({"mix.validation": 0.3, "output.formats": ["tfrecord"]}), overwrite=True)
    manifest = build(source, out, recipe.updated({"output.shard_bytes": 1 << 20}), overwrite=True)
    assert contents(out).keys() - {file["path"] for file in manifest["files"]} == {"manifest.json", "notes.txt"}
    assert not (out / "validation").exists()


@pytest.mark.parametrize("name", ["README.md", "train/mine.parquet", "manifest.json"])
def test_a_users_file_of_one_of_our_names_is_never_replaced(tmp_path, source, recipe, name):
    write_tree(tmp_path, {("out", name): "{}"})
    with pytest.raises(RequestError, match=name):
        build(source, tmp_path / "out", recipe, overwrite=True)
    assert contents(tmp_path / "out") == {name: b"{}"}


def test_a_run_that_keeps_nothing_shows_why_and_spares_the_old_data(tmp_path, source, recipe):
    build(source, out := tmp_path / "out", recipe)
    before = contents(out)
    with pytest.raises(RequestError, match=r"(?s)Nothing was kept of the 20 files.*repo0/src/m0\.py"):
        build(source, out, recipe.updated({"select.languages": ["go"]}), overwrite=True)
    with pytest.raises(RequestError, match="20 sampled_out"):
        build(source, out, recipe.updated({"mix.language_weights": {"python": 0}}), overwrite=True)
    assert contents(out) == before


def test_a_full_disk_is_a_short_error_and_the_rerun_resumes(tmp_path, source, recipe, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("fimbeam.transforms.write.shards._store", full)
        with pytest.raises(JobError, match=r"No space is left on a disk\. Make room"):
            build(source, out := tmp_path / "out", recipe, workers=1)
    assert not (out / "manifest.json").exists()
    assert job.run_build([str(source)], str(out), recipe, 1, False, []).tally.reused_tasks >= 3
    assert rebuilt(out) == corpus(20)


@pytest.mark.parametrize(
    ("settings", "overwrite", "message"),
    [
        ({"run.seed": 1}, False, "another recipe"),
        ({"select.languages": ["go"]}, True, "Nothing was kept"),
        ({}, False, ""),
    ],
)
def test_a_rerun_that_builds_nothing_leaves_resumable_work(
    tmp_path, source, recipe, monkeypatch, settings, overwrite, message
):
    build(source, out := tmp_path / "out", recipe)
    other = recipe.updated({"run.seed": 1})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "publish", lambda *_: 1 / 0)
        build(source, out, other, overwrite=True)
    before = contents(out)
    with pytest.raises(RequestError, match=message) if message else nullcontext():
        build(source, out, recipe.updated(settings), overwrite=overwrite)
    assert contents(out).items() >= before.items() and (overwrite or contents(out) == before)
    resumed = job.run_build([str(source)], str(out), other, 1, True, []).tally
    assert resumed.seconds.keys() == {"list", "recheck"} and resumed.reused_tasks > 5


def test_a_fault_in_the_report_costs_no_data_and_a_rerun_mends_it(tmp_path, source, recipe, monkeypatch):
    build(source, whole := tmp_path / "whole", recipe)
    with monkeypatch.context() as patch, pytest.warns(RuntimeWarning, match="complete, but report.html could not"):
        patch.setattr(job, "report", lambda *_: 1 / 0)
        build(source, out := tmp_path / "out", recipe)
    assert main(["verify", str(out)]) == 0 and contents(whole).keys() - contents(out).keys() == {"report.html"}
    build(source, out, recipe)
    assert contents(out) == contents(whole)


def test_the_manifest_names_every_library_and_no_folder_of_the_machine(tmp_path, recipe):
    rows = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(4))).read_bytes()
    sources = [write(tmp_path / name / "rows.jsonl", rows) for name in "ab"]
    earlier = recipe.updated({"run.skip": ["grammar"]})
    build(write_jsonl(tmp_path / "old.jsonl", rows_of(corpus(1))), tmp_path / "old", earlier)
    task = {"task_id": "0", "prompt": "a task that is in none of the files", "canonical_solution": ""}
    (tmp_path / "rules.py").write_text("def step(document, **options):\n    return document\n")
    settings = {
        "decontaminate.files": [str(write_jsonl(tmp_path / "tasks.jsonl", [task]))],
        "dedup.against": [str(tmp_path / "old")],
        "mix.input_weights": {str(sources[0]): 1, str(sources[1]): 2},
        "steps": [{"use": f"{tmp_path}/rules.py:step", "options": {"lists": [str(sources[0])], "skip": "/no/such/"}}],
    }
    manifest = build(sources, out := tmp_path / "out", earlier.updated(settings))
    assert [name for name, data in contents(out).items() if str(tmp_path.parent).encode() in data] == []
    assert manifest["recipe"]["mix"]["input_weights"] == {"a/rows.jsonl": 1, "b/rows.jsonl": 2}
    assert manifest["recipe"]["steps"] == [
        {"use": "rules.py:step", "options": {"lists": ["rows.jsonl"], "skip": "/no/such/"}}
    ]
    for name in ("gigatoken", "sentencepiece", "regex", "google-re2", "pathspec", "tree-sitter-go"):
        assert manifest["versions"][name] == metadata.version(name)


def test_old_work_is_not_mixed_with_changed_input(tmp_path, recipe, monkeypatch):
    repos = write_tree(tmp_path / "src", corpus(8))
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            build(repos, out := tmp_path / "out", recipe)
    changed = corpus(8) | {("repo0", "src/m0.py"): corpus(8)["repo0", "src/m0.py"].replace("return", "yield ")}
    write_tree(tmp_path / "src", {("repo0", "src/m0.py"): changed["repo0", "src/m0.py"]})
    build(repos, out, recipe)
    assert rebuilt(out) == changed


def test_two_runs_cannot_share_a_folder(tmp_path, source, recipe):
    with Folder(str(tmp_path / "out")).claimed(False), pytest.raises(RequestError, match="Another run"):
        build(source, tmp_path / "out", recipe)


def test_an_output_inside_the_input_is_not_read(tmp_path, recipe):
    (repo,) = write_tree(tmp_path, corpus(5, repos=1))
    for _ in range(2):
        assert build(repo, repo / "out", recipe, overwrite=True)["counts"]["read"] == 5


def test_a_damaged_container_is_named_or_quarantined(tmp_path, source, recipe):
    (cut := tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(source.read_bytes())[:900])
    with pytest.raises(RequestError, match=r"cut\.jsonl\.gz"):
        build([source, cut], tmp_path / "out", recipe)
    manifest = build([source, cut], tmp_path / "out", recipe.updated({"read.quarantine": True}))
    assert manifest["quarantined"] == ["cut.jsonl.gz"]


def test_an_input_that_is_empty_on_the_workers_is_no_success(tmp_path, source, recipe, monkeypatch):
    (unmounted := tmp_path / "mount").mkdir()
    monkeypatch.setattr("fimbeam.pipeline.request.check_input", lambda *_: Glimpse(set(), 0))
    with pytest.raises(RequestError, match="mount holds no files"):
        build([source, unmounted], tmp_path / "out", recipe)
