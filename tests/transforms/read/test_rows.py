"""Data sets: their columns, and their malformed rows."""

import random

import pyarrow as pa
import pytest

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.sources import read_source
from tests.samples import write
from tests.transforms.read.helpers import PACKERS, documents, jsonl, parquet, pieces, read, reasons


@pytest.fixture(params=["jsonl", "parquet"])
def data_set(request, tmp_path):
    writer = {"jsonl": jsonl, "parquet": parquet}[request.param]
    return lambda *rows: write(tmp_path / f"a.{request.param}", writer(list(rows)))


# fmt: off
KNOWN = {
    "the stack": (
        {"content": "x", "max_stars_repo_name": "o/r", "max_stars_repo_path": "/a.h", "lang": "C++",
         "max_stars_repo_licenses": ["MIT", "Apache-2.0"], "max_stars_count": "3.0", "size": 1},
        Document("o/r", "a.h", "x", "c++", "Apache-2.0 AND MIT", 3),
    ),
    "starcoderdata": (
        {"content": "<reponame>o/r<filename>a.py<gh_stars>1-10\nx", "max_stars_repo_name": "o/r",
         "max_stars_repo_path": "a.py", "max_stars_count": None},
        Document("o/r", "a.py", "x", "python"),
    ),
    "a header elsewhere is text": ({"text": "<filename>a\nx"}, Document("", "", "<filename>a\nx")),
    "github-code": (
        {"code": "x", "repo_name": "r", "path": "a.tsx", "language": "TypeScript", "license": "mit"},
        Document("r", "a.tsx", "x", "tsx", "mit"),
    ),
    "CodeSearchNet": (
        {"code": "x", "original_string": "x", "repo": "r", "path": "a.go", "func_name": "f", "docstring": "A\r\nB"},
        Document("r", "a.go", "x", "go", description="A\nB", fragment=True),
    ),
    "CodeSearchNet on the hub": (
        {"whole_func_string": "x", "func_code_string": "x", "repository_name": "r", "language": "php",
         "func_path_in_repository": "a", "func_documentation_string": "d"},
        Document("r", "a", "x", "php", description="d", fragment=True),
    ),
    "Data Prep Kit": ({"contents": "x", "title": "a.c", "repo_name": "r"}, Document("r", "a.c", "x", "c")),
    "letter case": ({"Text": "x", "REPO": 7, "Stars": float("nan"), "split": "test"}, Document("7", "", "x")),
    "unknown kind": ({"text": "x", "path": "a.unheard"}, Document("", "a.unheard", "x")),
    "shebang": ({"text": "#!/bin/sh\n"}, Document("", "", "#!/bin/sh\n", "shell")),
}
# fmt: on


@pytest.mark.parametrize("name", KNOWN)
def test_public_data_sets_columns_are_recognised(data_set, name):
    row, document = KNOWN[name]
    assert read(data_set(row)) == [document]


def test_settings_name_other_columns_and_nested_ones(data_set):
    row = {"text": "prose", "body": "x", "meta": {"r": "o/r", "p": "a"}, "l": "Go", "a.b": "MIT", "s": 5, "d": "does"}
    columns = {"text": "body", "repo": "meta.r", "path": "meta.p", "language": "l", "license": "a.b", "stars": "s"}
    keys = {f"{field}_column": name for field, name in columns.items()}
    assert read(data_set(row), **keys, description_column="d") == [Document("o/r", "a", "x", "go", "MIT", 5, "does")]


@pytest.mark.parametrize(
    ("row", "keys", "message"),
    [
        ({"blob_id": "1", "repo_name": "r", "path": "/a.py"}, {}, "The Stack v2"),
        ({"repo_name": "r", "files": [{"blob_id": "1"}]}, {}, "The Stack v2"),
        ({"body": "x", "id": 1}, {}, "read.text_column. Its columns are: body, id"),
        ({"text": "Write a sum.", "code": "x"}, {}, "columns text and code"),
        ({"text": "x"}, {"repo_column": "projet"}, "no column 'projet'"),
        ({"text": "x", "meta": {"a": 1}}, {"repo_column": "meta.b"}, "no column 'meta.b'"),
    ],
)
def test_a_data_set_without_the_columns_is_refused_even_in_quarantine(data_set, row, keys, message):
    for stage in (read, pieces):
        with pytest.raises(RequestError, match=message):
            stage(data_set(row), quarantine=True, **keys)


LINES = [
    (b'\xef\xbb\xbf{"text": "first"}\r', "first"),
    (b"", None),
    (b'{"text": "cut', "not JSON at column 14"),
    (b"  \r", None),
    (b"[1]", "not a JSON object"),
    (b'{"text": null}', "no text"),
    (b'{"other": "x"}', "no text"),
    (b'{"text": 5}', "the text is of type int"),
    (b'{"text": "caf\xe9"}', "not UTF-8 at byte 14"),
    (b'{"text": "s = \\ud83d", "path": "\\ude00", "stars": NaN}', "s = \ufffd"),
    (b'{"text": "' + b"x" * 300_000 + b'"}', "over 200000 bytes as stored"),
    (b"[" * 100_000, "nested too deeply, or a number is too long"),
    (b'{"text": "last"}', "last"),
]


@pytest.mark.parametrize("batch_bytes", [1, 7, 23, 24, 100, 1 << 20])
def test_a_malformed_row_is_rejected_with_its_true_line_number(tmp_path, batch_bytes):
    path = write(tmp_path / "a.jsonl", b"\n".join(line for line, _ in LINES))
    items = read(path, batch_bytes=batch_bytes, max_file_bytes=100, max_record_bytes=200_000)
    assert [item.text if isinstance(item, Document) else item.detail for item in items] == [
        outcome if number in (1, 10, 13) else f"a.jsonl line {number}: {outcome}"
        for number, (_, outcome) in enumerate(LINES, 1)
        if outcome
    ]
    assert [document.path for document in documents(items)] == ["", "", "\ufffd"]


def test_an_empty_shard_is_on_record(tmp_path):
    assert reasons(read(write(tmp_path / "a.jsonl", ""))) == {"a.jsonl": "empty"}


def test_a_parquet_row_with_no_text_or_bad_bytes_is_rejected_with_its_number(tmp_path):
    texts = pa.array([b"a", b"b", None, b"caf\xe9", b"c"]).view(pa.string())
    path = write(tmp_path / "a.parquet", parquet(pa.table({"text": texts}), row_group_size=2))
    assert read(path, batch_bytes=1)[2:] == [
        Reject("", "", "malformed_row", "a.parquet row 3: no text"),
        Reject("", "a.parquet", "malformed_row", "a.parquet row 4: not UTF-8"),
        Document("", "", "c"),
    ]


def test_shards_are_cut_where_they_can_be_and_streamed_where_not(tmp_path):
    rows = [{"text": f"{n:03}" * 1000} for n in range(12)]

    def shape(name, data):
        return [piece.streamed for piece in pieces(write(tmp_path / name, data), batch_bytes=10_000)]

    assert shape("a.jsonl", jsonl(rows)) == [False] * 3
    assert shape("a.parquet", parquet(rows, row_group_size=1, write_statistics=False)) == [False] * 4
    assert shape("b.parquet", parquet(rows)) == [True]
    assert shape("copies.parquet", parquet([{"text": "x" * 3000}] * 100)) == [True]
    assert shape("a.jsonl.gz", PACKERS["gz"](jsonl(rows))) == [True]


def test_a_row_group_is_not_loaded_whole(tmp_path):
    rng = random.Random(0)
    rows = [{"text": rng.randbytes(5000).hex()} for _ in range(4000)]
    path = write(tmp_path / "a.parquet", parquet(rows, write_batch_size=16))
    [piece] = pieces(path)
    before = pa.total_allocated_bytes()
    assert max(pa.total_allocated_bytes() for _ in read_source(piece, ReadSettings())) - before < piece.size / 4
