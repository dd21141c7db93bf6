"""Values that are not in the rows: in folders' names, and behind `ClassLabel` numbers."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import RequestError
from tests.samples import write
from tests.transforms.read.helpers import documents, jsonl, parquet, read

LANGUAGES = {"_type": "ClassLabel", "names": ["C", "Rust"]}
LICENCES = {"_type": "ClassLabel", "names": ["MIT", "ISC"]}


def labelled(rows, **features):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.Table.from_pylist(rows).replace_schema_metadata(metadata)


def test_partitions_give_the_columns_that_their_writer_took_out(tmp_path):
    rows = [
        {"text": "a", "path": "a", "Lang": "C#", "repo": "org/my app", "license": "MIT", "score": 4, "tag": "1.10"},
        {"text": "b", "path": "b.go", "Lang": None, "repo": "r", "license": None, "score": -1, "tag": "007"},
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path, list(rows[0])[2:])
    assert documents(read(tmp_path, keep_columns=("score", "tag"))) == [
        Document("org/my app", "a", "a", "c#", "MIT", columns={"score": 4, "tag": "1.10"}),
        Document("r", "b.go", "b", "go", columns={"score": -1, "tag": "007"}),
    ]


@pytest.mark.parametrize(("name", "writer"), [("a.parquet", parquet), ("a.jsonl", jsonl), ("a.json", jsonl)])
def test_the_result_is_the_same_however_the_shard_is_named(tmp_path, name, writer):
    root = tmp_path / "license=GPL/set"
    path = write(root / "dialect=c++/repo=r" / name, writer([{"text": "x\n"}]))
    for spec in (root, path.parent.parent, path.parent, path, root / "*", root / "*/*/a.*", root / "**" / name):
        assert read(spec, language_column="dialect") == [Document("r", "", "x\n", "c++")]


def test_a_rows_own_value_comes_first_and_no_folder_holds_text(tmp_path):
    write(tmp_path / "lang=c/code=200/a.jsonl", jsonl([{"text": "a", "language": "Go"}, {"text": "b", "lang": None}]))
    assert [document.language for document in read(tmp_path)] == ["go", "c"]
    with pytest.raises(RequestError, match="no column 'score'"):
        read(tmp_path, keep_columns=("score",))


@pytest.mark.parametrize("licences", [[LICENCES], {"_type": "List", "feature": LICENCES}])
def test_class_labels_become_their_names(tmp_path, licences):
    rows = [
        {"text": "a", "path": "a", "lang": 1, "licenses": [0, 1], "meta": {"kind": 0}, "stars": 1},
        {"text": "b", "path": "b.go", "lang": -1, "licenses": [-1], "meta": {"kind": 7}, "stars": 0},
    ]
    table = labelled(rows, lang=LANGUAGES, licenses=licences, meta={"kind": LANGUAGES}, stars={"_type": "Value"})
    assert read(write(tmp_path / "a.parquet", parquet(table)), keep_columns=("meta.kind",)) == [
        Document("", "a", "a", "rust", "ISC AND MIT", 1, columns={"meta.kind": "C"}),
        Document("", "b.go", "b", "go", "", 0),
    ]


def test_a_partition_may_be_a_class_label(tmp_path):
    pq.write_to_dataset(labelled([{"text": "a", "lang": 1}], lang=LANGUAGES), tmp_path, ["lang"])
    assert read(tmp_path) == [Document("", "", "a", "rust")]


@pytest.mark.parametrize(("value", "language"), [(1, "go"), ("-1", "go"), (["C"], "c"), (["C", "Rust"], "go")])
def test_the_files_name_decides_where_the_column_names_no_one_language(tmp_path, value, language):
    table = pa.Table.from_pylist([{"text": "x", "path": "a.go", "lang": value}])
    [document] = read(write(tmp_path / "a.parquet", parquet(table.replace_schema_metadata({"huggingface": "{"}))))
    assert document.language == language
