"""Inputs that change, vanish or return during a build give an error or a whole data set."""

import errno
import itertools
import os
import random
import shutil

import pytest

from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.job import run_build
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from tests.built import records, shard_hashes
from tests.memory_store import install
from tests.samples import corpus, rows_of, write, write_files
from tests.transforms.read.helpers import PACKERS, jsonl, parquet, tarred, zipped

RECIPE = Recipe().updated({"read.batch_bytes": 8192, "run.skip": ["all"], "output.formats": ["documents"]})
FILES = {f"{repo}/{path}": text for (repo, path), text in corpus(16).items()}
ROWS = rows_of(corpus(16))
# Each input has a second version, most of them of the same size.
INPUTS = {
    "tree": (FILES, {path: text[::-1] for path, text in FILES.items()}),
    "jsonl": ({"part/a.jsonl": jsonl(ROWS)}, {"part/a.jsonl": jsonl(ROWS[::-1])}),
    "gzip": tuple({"part/a.jsonl.gz": PACKERS["gz"](jsonl(rows))} for rows in (ROWS, ROWS[5:])),
    "parquet": tuple({"part/a.parquet": parquet(rows, row_group_size=3)} for rows in (ROWS, ROWS[::-1])),
    "zip": ({"part/a.zip": zipped(FILES)}, {"part/a.zip": zipped(dict(reversed(FILES.items())))}),
    "tar": ({"part/a.tar": tarred(FILES)}, {"part/a.tar": tarred(dict(list(FILES.items())[5:]))}),
}


@pytest.fixture
def meddle(monkeypatch):
    """Runs actions just before the build's n-th look at the disk below a folder, and counts the looks."""
    state = {"folder": "\0", "actions": {}, "looks": itertools.count()}

    def watched(function):
        def look(path=".", *arguments, **keywords):
            if str(path).startswith(state["folder"]) and (action := state["actions"].get(next(state["looks"]))):
                folder, state["folder"] = state["folder"], "\0"
                action()
                state["folder"] = folder
            return function(path, *arguments, **keywords)

        return look

    for module, name in ((os, "scandir"), (os, "stat"), (storage, "open_file")):
        monkeypatch.setattr(module, name, watched(getattr(module, name)))

    def start(folder, actions):
        state.update(folder=str(folder), actions=actions, looks=itertools.count())
        return state["looks"]

    return start


@pytest.mark.parametrize("kind", INPUTS)
def test_an_input_that_changes_at_any_point_gives_an_error_or_a_whole_data_set(tmp_path, meddle, kind):
    source, (first, second) = tmp_path / "in", INPUTS[kind]
    wholes = []
    for files in (second, first):
        write_files(source, files)
        looks = meddle(source, {})
        build(source, tmp_path / "whole", RECIPE, workers=1, overwrite=True)
        wholes.append(shard_hashes(tmp_path / "whole"))
    points, rng, errors = next(looks), random.Random(kind), 0

    def away(path):
        return lambda: path.rename(tmp_path / "away"), lambda: (tmp_path / "away").rename(path)

    for trial in range(12):
        file = source / rng.choice(list(first))
        replaced = (lambda: write_files(source, second), lambda: write_files(source, first))
        do, undo = rng.choice([away(source), away(file.parent), away(file), replaced])
        start, out = int((trial + rng.random()) * points / 12), tmp_path / f"out{trial}"
        end = start + rng.choice([1, 2, 5, 10])
        looks = meddle(source, {start: do, end: undo})
        try:
            build(source, out, RECIPE, workers=1)
        except (JobError, RequestError):
            errors += 1
            assert not (out / "manifest.json").exists()
        else:
            assert shard_hashes(out) in wholes
            shutil.rmtree(out)
        reached = next(looks)
        meddle(source, {})
        if start < reached <= end:
            undo()
        # Nothing of the disturbed run may be taken for done.
        build(source, out, RECIPE, workers=1)
        assert shard_hashes(out) == wholes[1]
    assert errors >= 4


def test_a_folder_that_is_away_only_while_it_is_listed_is_noticed(tmp_path, monkeypatch):
    source = write_files(tmp_path / "in", FILES)
    (source / "repo1").rename(tmp_path / "away")
    opened = storage.open_file

    def open_file(path):
        if (tmp_path / "away").exists():
            (tmp_path / "away").rename(source / "repo1")
        return opened(path)

    monkeypatch.setattr(storage, "open_file", open_file)
    with pytest.raises(JobError, match=f"{source} gained or lost files during the build"):
        build(source, tmp_path / "out", RECIPE, workers=1)
    assert build(source, tmp_path / "out", RECIPE, workers=1)["counts"]["kept"] == 16


def test_the_second_listing_fails_a_build_from_the_background_too(tmp_path):
    source = write_files(tmp_path / "in", FILES)

    def add_a_file(activity, *_):
        if activity == "curate":
            write(source / "late.py", "x = 1\n")

    with pytest.raises(JobError, match="gained or lost files"):
        run_build([str(source)], str(tmp_path / "out"), RECIPE, 2, False, [], add_a_file)
    assert not (tmp_path / "out/manifest.json").exists()


def test_files_that_are_not_read_may_come_and_go(tmp_path, monkeypatch):
    source = write_files(tmp_path / "in", FILES | {"build.log": ""})
    opened, count = storage.open_file, itertools.count()

    def open_file(path):
        write_files(source, {"build.log": "line\n" * next(count), f".m{next(count)}.py.swp": "x"})
        return opened(path)

    monkeypatch.setattr(storage, "open_file", open_file)
    assert build(source, tmp_path / "out", RECIPE, workers=1)["counts"]["kept"] == 16


def test_a_replaced_object_is_noticed_and_is_not_quarantined(tmp_path, monkeypatch):
    store = install(monkeypatch)
    store.objects["s3://bucket/a.parquet"] = data = parquet(ROWS, row_group_size=3)
    get, count = store.get, itertools.count()

    def replacing(path, *span):
        if next(count) == 4:
            store.objects[path] = data[::-1]
        return get(path, *span)

    store.get = replacing
    with pytest.raises(JobError, match=r"a\.parquet changed during the build"):
        build("s3://bucket/a.parquet", tmp_path / "out", RECIPE.updated({"read.quarantine": True}), workers=1)


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_data_set_that_lost_a_shard_is_not_already_built(tmp_path, fimbeam, fault):
    words = ["build", write_files(tmp_path / "in", FILES), "-o", tmp_path / "out", "--format=documents", "--skip=all"]
    fimbeam(*words)
    write(tmp_path / "out/README.md", "My own card")
    assert "already built" in fimbeam(*words)[1]
    shard = tmp_path / "out/documents/part-00000.parquet"
    shard.unlink() if fault == "missing" else write(shard, shard.read_bytes()[::-1])
    status, _, errors = fimbeam(*words)
    assert (status, f"documents/part-00000.parquet is {fault}. Pass --overwrite" in errors) == (2, True)
    assert fimbeam(*words, "--overwrite")[0] == 0
    assert len(records(tmp_path / "out", "documents")) == 16


def test_a_file_that_may_not_be_read_is_rejected_only_for_as_long_as_that_holds(tmp_path, monkeypatch):
    source = write_files(tmp_path / "in", FILES)
    with monkeypatch.context() as patch:
        # Root may read anything, so the permissions themselves would not do.
        patch.setattr(os, "access", lambda path, _, **__: not str(path).endswith("m3.py"))
        assert build(source, tmp_path / "out", RECIPE, workers=1)["counts"]["rejected"] == {"unreadable": 1}
    with pytest.raises(RequestError, match="built from other input"):
        build(source, tmp_path / "out", RECIPE, workers=1)


def test_a_fault_of_the_disk_is_no_verdict_on_a_folder(tmp_path, monkeypatch):
    source, scan = write_files(tmp_path / "in", FILES), os.scandir

    def failing(path="."):
        if str(path).endswith("repo2"):
            raise OSError(errno.ESTALE, "Stale file handle")
        return scan(path)

    monkeypatch.setattr(os, "scandir", failing)
    with pytest.raises(JobError, match=r"repo2 could not be listed \(Stale file handle\)"):
        build(source, tmp_path / "out", RECIPE, workers=1)


def test_curated_documents_that_lost_a_shard_are_refused_as_an_input(tmp_path):
    build(write_files(tmp_path / "in", FILES), tmp_path / "curated", RECIPE.updated({"output.shard_bytes": 2048}))
    (tmp_path / "curated/documents/part-00001.parquet").unlink()
    with pytest.raises(RequestError, match=r"has lost its documents/part-00001\.parquet"):
        build(tmp_path / "curated", tmp_path / "out", RECIPE)
