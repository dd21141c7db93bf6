"""An output folder in an object store."""

import pytest

from fimbeam.pipeline import build
from fimbeam.pipeline.output import lock
from fimbeam.pipeline.output.folder import Draft, Folder
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from tests.memory_store import install
from tests.samples import corpus, rows_of, write_jsonl

OUT = "s3://bucket/out"


@pytest.fixture(autouse=True)
def store(monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.03)
    return install(monkeypatch)


def test_a_live_run_keeps_another_out(store):
    with lock.locked(OUT) as confirm:
        with pytest.raises(RequestError, match="Another run is writing"), lock.locked(OUT):
            pass
        confirm()
    assert not store.objects


def test_a_dead_run_s_lease_expires(store, monkeypatch):
    monkeypatch.setattr(lock, "EXPIRY_SECONDS", 0.2)
    storage.write(dead := f"{OUT}/{lock.LEASES}/dead")
    with lock.locked(OUT):
        assert dead not in store.objects


def test_a_run_that_lost_its_lease_does_not_publish(store, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 600)
    with (folder := Folder(OUT)).claimed(overwrite=False):
        store.objects.clear()
        with pytest.raises(JobError, match="another took over"):
            folder.publish(Draft({"files": []}, {}, {}), None)
    assert not store.objects


def test_looking_for_strangers_does_not_list_the_work_folder(store):
    for name in (".fimbeam-work/code/data/00/file", "photos/cat.png"):
        storage.write(f"{OUT}/{name}")
    with pytest.raises(RequestError, match=r"already holds photos/cat\.png"), Folder(OUT).claimed(overwrite=False):
        pass
    assert {prefix for kind, prefix in store.requests if kind == "walk"} == {f"{OUT}/photos/", f"{OUT}/{lock.LEASES}/"}


def test_a_shard_that_is_lost_is_built_again(store, tmp_path, toy_recipe, monkeypatch):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(8)))
    recipe = toy_recipe.updated({"run.skip": ["all"], "output.formats": ["documents"]})
    with monkeypatch.context() as patch:
        patch.setattr(store, "put", lambda path, data: "/shards/index" in path or store.objects.update({path: data}))
        with pytest.raises(JobError, match=r"index/part-00000\.parquet was lost"):
            build(source, OUT, recipe, workers=1)
    assert not storage.is_file(f"{OUT}/manifest.json")
    manifest = build(source, OUT, recipe, workers=1)
    assert store.objects.keys() == {f"{OUT}/{file['path']}" for file in manifest["files"]} | {f"{OUT}/manifest.json"}
