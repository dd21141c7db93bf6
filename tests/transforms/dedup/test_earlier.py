import json

import pyarrow as pa
import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.dedup.earlier import earlier_data_sets, read_index
from fimbeam.transforms.dedup.settings import DedupSettings
from tests.manual import ROOT

RELEASED = json.loads((ROOT / "tests/fixtures/format-1/manifest.json").read_text())
ONE = [Document("old", "a.py", "import os\n")]


def check(*folders, near=True):
    return earlier_data_sets(DedupSettings(against=tuple(map(str, folders)), near=near))


def read(earlier):
    tables = (table for data_set in earlier for file in data_set.indexes for table in read_index(file))
    return [path for table in tables for path in table["path"].to_pylist()]


def test_earlier_files_outrank_all_new_ones(dedup, data_set, code):
    spaced = code(1).replace(" ", "  ")
    first = data_set([*ONE, Document("old", "b.py", code(1)), Document("old", "unmatched.py", code(9))], "first")
    second = data_set([Document("older", "c.py", code(2)), Document("older", "d.py", code(1, start=4))], "second")
    texts = ["import os\n", "import os\n", spaced, spaced, code(2), code(3), code(3)]
    documents = [Document("new", f"{index}.py", text, stars=1000) for index, text in enumerate(texts)]
    drops = dedup(documents, against=(str(first), str(second)))
    assert drops == {
        **dict.fromkeys([0, 1], ("in_earlier_data_set", "same as old/a.py")),
        **dict.fromkeys([2, 3], ("in_earlier_data_set", "100% like old/b.py")),
        4: ("in_earlier_data_set", "same as older/c.py"),
        6: ("duplicate", "same as new/5.py"),
    }


def test_a_data_set_without_sketches_serves_exact_matching_only(dedup, data_set):
    folder = data_set(ONE, near=False)
    assert dedup(ONE, against=(str(folder),), near=False) == {0: ("in_earlier_data_set", "same as old/a.py")}
    with pytest.raises(RequestError, match=r"built with dedup\.near off"):
        check(folder)


def test_the_description_follows_the_content_and_not_the_spelling(data_set, monkeypatch):
    folder = data_set(ONE)
    before = check(folder)
    monkeypatch.chdir(folder.parent)
    assert check("earlier/", "./earlier") == before
    assert check(data_set(ONE * 2)) != before
    assert check() == ()


def test_index_files_may_be_links_as_in_a_download_cache(data_set, tmp_path):
    folder = data_set(ONE)
    file = folder / "index/part-00000.parquet"
    file.symlink_to(file.rename(tmp_path / "blob"))
    assert read(check(folder)) == ["a.py"]


@pytest.mark.parametrize("skip", ["dedup", "all"])
def test_a_data_set_that_skipped_dedup_is_refused(data_set, skip):
    with pytest.raises(RequestError, match="skipped dedup"):
        check(data_set(ONE, skip=[skip]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", None, "has no manifest"),
        ("manifest.json", b'{"name": "an app"}', "cannot be read"),
        ("manifest.json", b'{"files": [', "cannot be read"),
        ("manifest.json", json.dumps(RELEASED | {"files": []}).encode(), "lists no index"),
        ("index/part-00001.parquet", None, "part-00001.parquet is missing"),
    ],
)
def test_a_folder_that_is_no_whole_data_set_is_refused(data_set, name, content, message):
    folder = data_set(ONE)
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(RequestError, match=message):
        check(folder)


def test_a_file_that_has_changed_fails_the_job(data_set):
    folder, name = data_set(ONE), "index/part-00000.parquet"
    earlier = check(folder)
    (folder / name).write_bytes(b"other")
    with pytest.raises(JobError, match=f"{name}, read for dedup.against, is missing or has changed"):
        read(earlier)


@pytest.mark.parametrize(
    "edit",
    [lambda table: table.drop_columns("minhash"), lambda table: table.set_column(2, "text_hash", pa.nulls(len(table)))],
)
def test_an_index_without_fingerprints_fails_the_job(data_set, edit):
    with pytest.raises(JobError, match="without fingerprints"):
        read(check(data_set(ONE, edit=edit)))
