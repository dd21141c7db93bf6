"""Repositories as rows, metadata in a nested column, and Arrow files."""

import json
import subprocess
import sys
from dataclasses import replace

import pyarrow as pa
import pytest
from pyarrow import feather

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from tests import needs
from tests.samples import write
from tests.transforms.read.helpers import documents, jsonl, parquet, read


def stream(rows, rows_at_a_time=2):
    table, sink = pa.Table.from_pylist(rows), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, rows_at_a_time)
    return sink.getvalue().to_pybytes()


def feather_file(rows):
    feather.write_feather(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream(), chunksize=2)
    return sink.getvalue().to_pybytes()


WRITERS = {"parquet": parquet, "jsonl": jsonl, "arrow": stream, "feather": feather_file}


def stack_file(path, content, language="Python"):
    facts = {"detected_licenses": ["MIT"], "is_vendor": False, "size_bytes": len(content)}
    return {"content": content, "file_path": path, "language": language, **facts}


def repository(name, files, stars=3):
    return {"repo_path": name, "commit_id": "abc", "github_metadata": {"stars": stars}, "files": files}


@pytest.mark.parametrize("kind", WRITERS)
def test_every_file_of_a_repository_is_a_document_or_a_reject(tmp_path, kind):
    many = [stack_file(f"m{n:03}.py", f"x = {n}\n") for n in range(150)]
    odd = [stack_file("/lib.rs", "fn f() {}\r\n", "Rust"), stack_file("blank.py", ""), None]
    rows = [repository("shop/none", []), repository("shop/api", many), repository("shop/web", odd, stars=None)]
    items = read(write(tmp_path / f"part.{kind}", WRITERS[kind](rows)), keep_columns=("commit_id", "is_vendor"))
    common = {"license": "MIT", "columns": {"commit_id": "abc", "is_vendor": False}}
    assert documents(items) == [
        *(Document("shop/api", f"m{n:03}.py", f"x = {n}\n", "python", stars=3, **common) for n in range(150)),
        Document("shop/web", "lib.rs", "fn f() {}\n", "rust", **common),
    ]
    none, blank, missing = (item for item in items if isinstance(item, Reject))
    assert (none.repo, none.reason, blank.path, blank.reason) == ("shop/none", "empty", "blank.py", "empty")
    assert missing.reason == "malformed_row" and "3 file 3" in missing.detail


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_repositories_without_text_are_refused(tmp_path, kind):
    rows = [{"repo_name": "shop/api", "files": [{"blob_id": "abc", "path": "/a.py"}]}]
    with pytest.raises(RequestError, match="only the ids of files"):
        read(write(tmp_path / f"part.{kind}", WRITERS[kind](rows)))


PEAK = """
import sys, pyarrow
from tests.transforms.read.helpers import pieces, read_source, ReadSettings
print(sum(1 for piece in pieces(sys.argv[1]) for _ in read_source(piece, ReadSettings())))
print(pyarrow.default_memory_pool().max_memory())
"""


def test_one_repository_is_in_memory_at_a_time(tmp_path):
    rows = [
        repository(f"r{n}", [stack_file(f"{at}.py", f"x = {at}\n" * 12_500) for at in range(10)]) for n in range(40)
    ]
    path = write(tmp_path / "part.parquet", parquet(rows, use_dictionary=False, write_batch_size=10))
    files, peak = map(int, subprocess.check_output([sys.executable, "-c", PEAK, path]).split())
    assert files == 400 and peak < 10e6


NESTED = {
    "repo_name": "shop/api",
    "Path": "/a.txt",
    "language": "Go",
    "license": "MIT,Apache-2.0",
    "star_events_count": 7,
}
FOUND = Document("shop/api", "a.txt", "package a\n", "go", "Apache-2.0 AND MIT", 7)


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    ("columns", "document"),
    [
        ({"metadata": NESTED}, FOUND),
        ({"Meta": json.dumps(NESTED)}, FOUND),
        ({"metadata": NESTED | {"content": "other"}, "file_name": "b.go"}, replace(FOUND, path="b.go")),
        ({"metadata": {"file_path": "s3://bucket/000.jsonl.gz"}}, Document("", "", FOUND.text)),
        ({"metadata": {"file_path": "/home/ann/000.csv"}}, Document("", "", FOUND.text)),
        ({"path": "a.go", "metadata": {"language": "en"}}, Document("", "a.go", FOUND.text, "go")),
        ({"repo": None, "metadata": NESTED}, FOUND),
        ({"metadata": "{not JSON"}, Document("", "", FOUND.text)),
    ],
)
def test_metadata_is_found_in_a_nested_column(tmp_path, kind, columns, document):
    assert read(write(tmp_path / f"part.{kind}", WRITERS[kind]([{"text": FOUND.text, **columns}]))) == [document]


def test_metadata_may_be_a_map(tmp_path):
    metadata = pa.array([[("path", "a.go")]], pa.map_(pa.string(), pa.string()))
    path = write(tmp_path / "part.parquet", parquet(pa.table({"text": [FOUND.text], "metadata": metadata})))
    assert read(path) == [Document("", "a.go", FOUND.text, "go")]


ROWS = [{"path": f"m{n}.py", "text": f"x = {n}\n"} for n in range(4)]


def test_a_folder_that_datasets_saved_is_read_with_its_labels(tmp_path):
    datasets = needs.module("datasets")
    saved = datasets.Dataset.from_list([row | {"lang": "Ruby"} for row in ROWS]).class_encode_column("lang")
    datasets.DatasetDict(train=saved).save_to_disk(tmp_path, num_shards={"train": 2})
    assert documents(read(tmp_path)) == [Document("", row["path"], row["text"], "ruby") for row in ROWS]


def wrong_offsets():
    offsets = b"".join(number.to_bytes(4, "little") for number in (0, 6, 12))
    return stream(ROWS).replace(offsets, offsets[:4] + b"\xff\xff\xff\x7f" + offsets[8:])


@pytest.mark.parametrize(
    "data",
    [stream(ROWS[:2])[:-8], stream(ROWS)[:-30], feather_file(ROWS)[:-30], wrong_offsets(), b"", b"x = 1\n"],
    ids=["between batches", "in a batch", "no footer", "offsets", "empty", "text"],
)
def test_a_damaged_arrow_file_is_never_taken_for_a_shorter_one(tmp_path, data):
    with pytest.raises(RequestError, match="is damaged or cannot be used"):
        read(write(tmp_path / "part.arrow", data))


def test_a_value_that_is_not_used_cannot_spoil_a_row(tmp_path):
    def struct(**columns):
        return pa.StructArray.from_arrays([pa.array([2**60], "timestamp[s]"), *columns.values()], ["time", *columns])

    files = pa.ListArray.from_arrays([0, 1], struct(content=pa.array(["x = 1\n"])))
    table = pa.table({"github_metadata": struct(stars=pa.array([2])), "files": files})
    feather.write_feather(table, tmp_path / "a.arrow")
    assert read(tmp_path) == [Document("", "", "x = 1\n", stars=2)]


def test_a_string_that_is_not_utf8_costs_one_row_of_an_arrow_file(tmp_path):
    items = read(write(tmp_path / "part.arrow", stream(ROWS).replace(b"x = 1", b"x = \xff")))
    assert [getattr(item, "reason", "") for item in items] == ["", "malformed_row", "", ""]


def test_arrow_files_that_only_lie_beside_a_data_set_are_no_shards(tmp_path):
    write(tmp_path / "a.parquet", parquet(ROWS[:2]))
    write(tmp_path / "b.arrow", stream(ROWS[2:]))
    write(tmp_path / "cache-0123456789abcdef.arrow", stream(ROWS))
    write(tmp_path / "embeddings.feather", feather_file([{"vector": [0.5]}]))
    assert [item.path for item in documents(read(tmp_path))] == [row["path"] for row in ROWS]


def test_a_repository_needs_no_column_but_its_files(tmp_path):
    path = write(tmp_path / "part.parquet", parquet([{"id": 1, "files": ROWS[:3]}, {"id": 2, "files": ROWS[3:]}]))
    assert [item.path for item in read(path)] == [row["path"] for row in ROWS]
