"""Records in `.json` files: their forms, and how they are told from ordinary JSON."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.json_scanner import Scanner
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.sources import read_source
from tests import needs
from tests.samples import write, write_files
from tests.transforms.read.helpers import PACKERS, jsonl, names, parquet, pieces, read, reasons

ROWS = [
    {"id": 0, "path": "a.py", "content": 'print("]}\\\\", "é")\n', "stars": 3, "tags": [{"name": "x"}]},
    {"id": 1, "path": "b.go", "content": "package b\n", "stars": float("nan"), "tags": []},
]
EXPECTED = [Document("", "a.py", ROWS[0]["content"], "python", stars=3), Document("", "b.go", "package b\n", "go")]
FORMS = {
    "array": ROWS,
    "wrapped": {"version": 1, "info": {"text": "about"}, "data": ROWS, "after": [1]},
    "a list for each split": {"licences": [{"id": "MIT"}] * 60, "train": ROWS[:1], "test": ROWS[1:]},
    "wrapped in a text column's name": {"content": ROWS, "pages": 1},
    "by key": {"first": ROWS[0], "second": ROWS[1]},
    "lists": {name: [row[name] for row in ROWS] for name in ROWS[0]},
    "pandas' columns": {name: {str(at): row[name] for at, row in enumerate(ROWS)} for name in ROWS[0]},
    "pandas' index": dict(enumerate(ROWS)),
    "pandas' split": {"columns": list(ROWS[0]), "index": [0, 1], "data": [list(row.values()) for row in ROWS]},
}
ARRAY = json.dumps(ROWS)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("indent", [None, 0, 4])
def test_every_form_gives_the_same_rows(tmp_path, form, indent):
    text = json.dumps(FORMS[form], indent=indent, ensure_ascii=False)
    assert read(write(tmp_path / "a.json", text)) == EXPECTED
    assert read(write(tmp_path / "B.JSON", f"\ufeff\n{text}\n\x1a".replace("\n", "\r\n"))) == EXPECTED
    assert read(write(tmp_path / "c.json", text.encode("utf-16"))) == EXPECTED
    assert read(write(tmp_path / "d.json.gz", PACKERS["gz"](text.encode()))) == EXPECTED


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(("between", "indent"), [("\n", None), ("\r", None), ("", None), (",\n", None), ("\n", 2)])
def test_objects_or_arrays_may_follow_each_other(tmp_path, name, between, indent):
    for values in (ROWS, [[row] for row in ROWS]):
        text = between.join(json.dumps(value, indent=indent) for value in values)
        assert read(write(tmp_path / name, text), batch_bytes=10) == EXPECTED


def test_pandas_own_files_are_read(tmp_path):
    pandas = needs.module("pandas")
    for orient in ("records", "columns", "index", "split", "table"):
        pandas.DataFrame(ROWS).to_json(path := tmp_path / f"{orient}.json", orient=orient)
        assert read(path) == EXPECTED


def test_records_are_rows_unless_they_lie_in_a_source_tree(tmp_path):
    write_files(tmp_path / "d", {"data/train.json": ARRAY, "info.json": '{"rows": 2}', "README.md": "card"})
    assert read(tmp_path / "d") == read(tmp_path / "d/**/t*.json") == EXPECTED
    assert names(read(tmp_path / "d/data/train.json", kind="source")) == [("", "train.json")]
    write(tmp_path / "d/load.py", "x")
    assert ("d", "data/train.json") in names(read(tmp_path / "d"))
    assert read(tmp_path / "d", kind="dataset") == EXPECTED


def test_json_beside_other_shards_is_read_if_it_holds_records(tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/more.json").symlink_to(write(tmp_path / "blob", ARRAY))
    write_files(tmp_path / "d", {"a.parquet": parquet([{"path": "c.c", "text": "x"}]), "log.json": '{"a":1}\n{"a":2}'})
    assert names(read(tmp_path / "d")) == [("", "a.py"), ("", "b.go"), ("", "c.c")]


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "shop", "contributors": [{"name": "A B"}], "scripts": {"test": "make test"}}',
        '[{"code": "NZ", "language": "English"}, {"code": "PE", "language": "Spanish"}]',
        '[{"code": "E501", "filename": "a.py"}]',
        '{"a": {"n": 1}, "b": {"n": 2}, "help": {"text": "One\\nTwo", "more": "Three, four, five and six"}}',
        '{\n  // The compiler\n  "strict": true,\n}',
        "[1, 2, 3]",
        "[]",
        "null",
        pytest.param("[" * 10_000, id="deep"),
    ],
)
def test_ordinary_json_is_a_source_file_however_it_is_named(tmp_path, text):
    path = write(tmp_path / "d/a.json", text)
    assert [item.text for spec in (path, path.parent, tmp_path / "d/*.json") for item in read(spec)] == [text] * 3


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([{"path": "/index.html", "text": "Start here"}], "one line"),
        ([{"task": "Add.", "answer": "def add(a, b):\n    return a + b\n"}], "Its columns are: answer, task"),
        ({"id": {"0": 1}, "body": {"0": "def add(a, b):\n    return a + b\n"}}, "Its columns are: body, id"),
        ([{"text": "Add.", "code": "def add(a, b):\n    return a + b\n"}], "columns text and code"),
        (["def add(a, b):\n    return a + b\n"], "not as a string in a named column"),
        ({"result": {"files": [{"text": "def add(a, b):\n    return a + b\n"}]}}, "Its columns are: files"),
    ],
)
def test_what_may_be_either_is_refused_with_the_cause_unless_it_is_among_source(tmp_path, value, cause):
    path = write(tmp_path / "d/a.json", json.dumps(value))
    for spec in (path, path.parent, tmp_path / "d/*"):
        with pytest.raises(RequestError, match=f"a.json may be a data set or a source file.*{cause}.*read.kind"):
            read(spec)
    assert names(read(path, kind="source")) == [("", "a.json")]
    write(tmp_path / "d/b.py", "x")
    assert names(read(tmp_path / "d/*")) == names(read(path.parent)) == [("d", "a.json"), ("d", "b.py")]


@pytest.mark.parametrize("text", [f"// Exported today\n{json.dumps(ROWS, indent=1)}", ARRAY[: ARRAY.index("stars")]])
def test_records_in_invalid_json_do_not_pass_for_a_source_file(tmp_path, text):
    with pytest.raises(RequestError, match="is not valid JSON, but seems to have a column of text"):
        read(write(tmp_path / "a.json", text))


def test_a_setting_settles_the_doubt(tmp_path):
    path = write(tmp_path / "a.json", '[{"text": "x = 1", "meta": {"body": "y = 2"}}]')
    assert read(path, kind="dataset") == [Document("", "", "x = 1")]
    assert read(path, text_column="meta.body") == [Document("", "", "y = 2")]


def test_a_bad_record_is_rejected_with_its_number_and_the_rest_is_read(tmp_path):
    good = b'{"text": "x\\n"}'
    records = [good, b"null", b'{"text": "caf\xe9\\n"}', b'{"text": "%s"}' % (b"]" * 600_000), b'{"a": 1,}', good]
    items = read(write(tmp_path / "a.json", b"[%s]" % b",".join(records)), max_file_bytes=9, max_record_bytes=99)
    assert [item.detail if isinstance(item, Reject) else item.text for item in items] == [
        "x\n",
        "a.json record 2: not a JSON object",
        "a.json record 3: not UTF-8 at byte 14",
        "a.json record 4: over 99 bytes as stored",
        "a.json record 5: not JSON at column 9",
        "x\n",
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_off_is_damaged(tmp_path, form):
    text = json.dumps(FORMS[form])
    for end in (text.index("package") + 3, -1):
        with pytest.raises(RequestError, match="is damaged or cannot be used: it ends too soon"):
            read(write(tmp_path / "a.json", text[:end]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"text": "a\\n"}\n{"text": "b\\n"}\n]', "not JSON at line 3"),
        ('{"text": ["a\\n", "b\\n"], "path": ["a.py"]}', "do not have the same rows"),
        ('{"text": {"0": "a\\n", "1": "b\\n"}, "path": {"0": "a.py", "2": "b.py"}}', "do not have the same rows"),
        ('{"columns": ["text"], "data": [["a\\n"], ["b\\n", 1]]}', "one value for each column"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_broken_shard_does_not_pass_for_metadata(tmp_path, text, cause):
    write_files(tmp_path, {"a.json": ARRAY, "b.json": text})
    with pytest.raises(RequestError, match=cause):
        read(tmp_path)
    assert reasons(read(tmp_path, quarantine=True)) == {"b.json": "damaged_container"}


@pytest.mark.parametrize("form", ["array", "wrapped", "columns"])
def test_a_file_on_one_line_is_not_loaded_whole(tmp_path, form):
    texts = ["x" * 20_000 + "\n"] * 500
    rows = [{"text": text} for text in texts]
    value = {"array": rows, "wrapped": {"data": rows}, "columns": {"text": dict(enumerate(texts))}}[form]
    path, limits = write(tmp_path / "a.json", json.dumps(value)), {"max_file_bytes": 30_000, "max_record_bytes": 30_000}
    tracemalloc.start()
    [piece] = pieces(path, **limits)
    count = sum(isinstance(item, Document) for item in read_source(piece, ReadSettings(**limits)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, piece.streamed) == (500, True)
    assert peak < piece.size / 2


def test_json_lines_in_a_json_file_are_cut_into_pieces(tmp_path):
    path = write(tmp_path / "a.json", jsonl(ROWS))
    assert [piece.streamed for piece in pieces(path, batch_bytes=10)] == [False, False]


STRINGS = st.text('\\"[]{},: é\n', max_size=200)
SCALARS = st.none() | st.floats() | STRINGS
VALUES = SCALARS | st.dictionaries(STRINGS, SCALARS | st.lists(SCALARS, max_size=3), max_size=3)


@given(st.lists(VALUES, max_size=5), st.integers(1, 300))
def test_values_are_found_wherever_the_blocks_end(values, size):
    data = json.dumps(values).encode()
    scanner = Scanner(data[start : start + size] for start in range(0, len(data), size))
    assert [scanner.value(400) for _ in scanner.entries()] == [json.dumps(it).encode()[:400] for it in values]
    assert scanner.peek() == b""
