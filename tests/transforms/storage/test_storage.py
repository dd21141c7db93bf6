"""What storage does above a store's client. tests/cluster runs the clients against servers."""

import io
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.storage.base import PassingFault, Reader, http_error
from tests.memory_store import MemoryStore, install

DATA = random.Random(0).randbytes(200_000)


@pytest.fixture
def store(monkeypatch):
    return install(monkeypatch)


@pytest.fixture(params=["local", "remote"])
def folder(request, tmp_path, store):
    return str(tmp_path) if request.param == "local" else "s3://bucket/folder"


def test_files_read_back_and_are_listed(folder):
    storage.write(f"{folder}/a/[b]/c", b"one", memoryview(b"two"))
    storage.write(f"{folder}/d")
    assert [storage.read(f"{folder}/a/[b]/c", *span) for span in [(), (2,), (2, 3), (2, 0), (9, 1)]] == [
        *(b"onetwo", b"etwo", b"etw", b"", b"")
    ]
    assert sorted(entry[:2] for entry in storage.walk(folder)) == [(f"{folder}/a/[b]/c", 6), (f"{folder}/d", 0)]
    assert storage.children(folder) == ["a/", "d"] and storage.children(f"{folder}/none") == []
    assert storage.is_file(f"{folder}/d") and not storage.is_file(f"{folder}/a")


def test_a_write_that_fails_leaves_the_old_file_and_no_other(folder):
    storage.write(f"{folder}/file", b"old")
    with pytest.raises(TypeError):
        storage.write(f"{folder}/file", b"new", None)
    assert storage.children(folder) == ["file"] and storage.read(f"{folder}/file") == b"old"


def test_a_move_can_be_repeated(folder):
    storage.write(f"{folder}/from", b"data")
    for _ in range(2):
        storage.move([(f"{folder}/from", f"{folder}/to/here")])
        assert storage.children(folder) == ["to/"] and storage.read(f"{folder}/to/here") == b"data"


def test_deleting_a_folder_spares_its_namesakes(folder):
    for name in ("work/a", "work/b/c", "workshop"):
        storage.write(f"{folder}/{name}")
    storage.delete_folder(f"{folder}/work")
    assert storage.children(folder) == ["workshop"]


def test_deleting_what_is_no_folder_removes_nothing(tmp_path, monkeypatch):
    (tmp_path / "kept/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("kept")
    removed = []
    monkeypatch.setattr("shutil.rmtree", lambda path, **_: removed.append(path))
    for name in ("", str(tmp_path / "link"), str(tmp_path / "missing")):
        storage.delete_folder(name)
    assert not removed


def test_deletions_are_batched_by_bucket(store):
    storage.delete([*(f"s3://one/{n}" for n in range(25)), "s3://two/0"])
    assert sorted(size for _, size in store.requests) == [1, 5, 10, 10]


def test_a_small_object_takes_one_request_and_a_large_one_few(store):
    store.objects |= {"s3://b/small": b"x" * 100, "s3://b/large": bytes(40 << 20)}
    assert storage.open_file("s3://b/small").read(101) == b"x" * 100 and len(store.requests) == 1
    with storage.open_file("s3://b/large") as file:
        assert sum(map(len, iter(lambda: file.read(4096), b""))) == 40 << 20
    assert [length >> 16 for *_, length in store.requests[1:]] == [1, 4, 16, 64, 256, 256, 256]


@given(st.lists(st.tuples(st.integers(0, 250_000), st.booleans(), st.integers(-1, 100_000))))
def test_an_open_object_behaves_as_a_file(steps):
    (store := MemoryStore()).objects["path"] = DATA
    files = io.BufferedReader(Reader(store, "path")), io.BytesIO(DATA)
    for offset, from_end, length in steps:
        place = (-min(offset, len(DATA)), io.SEEK_END) if from_end else (offset,)
        ours, theirs = ((file.seek(*place), file.read(length), file.tell()) for file in files)
        assert ours == theirs


@pytest.mark.parametrize(
    ("status", "kind"),
    [(404, FileNotFoundError), (403, RequestError), (503, PassingFault), (408, PassingFault), (301, JobError)],
)
def test_only_a_missing_object_can_pass_for_an_unreadable_file(status, kind):
    assert type(http_error("s3://b/k", status, "", bucket_is_missing=False)) is kind


@pytest.mark.parametrize(
    "path", ["hdfs://host/file", "https://example.com/a.zip", "S3://bucket/key", "gs://", "s3:///key", "gs://*/key"]
)
def test_other_schemes_and_bad_buckets_are_refused(path):
    with pytest.raises(RequestError, match="takes local paths, s3://"):
        storage.is_file(path)


@pytest.mark.parametrize(("path", "module", "extra"), [("s3://b/k", "s3", "aws"), ("gs://b/k", "gcs", "gcp")])
def test_a_missing_extra_is_named(monkeypatch, path, module, extra):
    monkeypatch.setattr(storage, "_stores", {})
    monkeypatch.setitem(sys.modules, f"fimbeam.transforms.storage.{module}", None)
    with pytest.raises(RequestError, match=rf'pip install "\.\[{extra}\]"'):
        storage.read(path)
