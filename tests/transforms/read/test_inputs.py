import json
import os

import pyarrow as pa
import pytest

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.inputs import check_input
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.sources import read_source
from tests.memory_store import install
from tests.samples import write, write_files
from tests.transforms.read.helpers import jsonl, names, parquet, pieces, read, reasons, zipped

SHARD = jsonl([{"repo": "r", "path": "row.py", "text": "x"}])
MANIFEST = json.dumps({"recipe": {}, "versions": {"fimbeam": "1.0.0"}})


def test_a_folder_is_a_repo_named_after_itself_and_a_single_file_has_none(tmp_path):
    write_files(tmp_path, {"proj/sub/a.py": "x", "proj/.hg/b.py": "x"})
    assert names(read(f"{tmp_path}/proj/sub/../")) == [("proj", "sub/a.py")]
    assert names(read(tmp_path / "proj/sub/a.py")) == [("", "a.py")]


def test_files_are_rejected_unread_where_the_name_or_size_suffices(tmp_path):
    write_files(tmp_path, {"logo.png": "x", "big.py": "x" * 11, "notes": "x"})
    [source] = pieces(tmp_path, max_file_bytes=10)
    for name in ("logo.png", "big.py"):
        (tmp_path / name).unlink()
    assert source.size == 1
    assert reasons(read_source(source, ReadSettings(max_file_bytes=10))) == {
        "logo.png": "unknown_type",
        "big.py": "too_large",
        "notes": "unknown_type",
    }


def test_no_link_is_followed_and_no_pipe_opened(tmp_path):
    write_files(tmp_path, {"outside/secret.py": "x", "proj/a.py": "x"})
    proj = tmp_path / "proj"
    for name, target in {"b.py": "../outside/secret.py", "out": "../outside", "dead.py": "nowhere"}.items():
        (proj / name).symlink_to(target)
    os.mkfifo(proj / "pipe.py")
    common = {"b.py": "link", "dead.py": "link", "pipe.py": "special_file"}
    for spec, more in [(proj, {"out": "link"}), (proj / "*", {"out": "link"}), (proj / "**/*.py", {})]:
        assert names(read(spec)) == [("proj", "a.py")]
        assert reasons(read(spec)) == common | more
    assert reasons(read(proj / "*/*.py")) == {"out/secret.py": "link"}


def test_names_that_are_not_utf8_stay_apart(tmp_path):
    write_files(tmp_path / "p", {os.fsdecode(b"caf\xe9.py"): "a", os.fsdecode(b"caf\xe8.py"): "b"})
    assert names(read(tmp_path / "p")) == [("p", "caf%E8.py"), ("p", "caf%E9.py")]


def test_sources_are_bounded_in_bytes_and_in_files_and_change_with_a_file(tmp_path):
    write_files(tmp_path, {f"{n}.py": "x" * (5000 if n < 4 else 1) for n in range(10)})
    before = pieces(tmp_path, batch_bytes=10_000)
    assert [(len(source.files), source.size) for source in before] == [(2, 10_000), (2, 10_000), (4, 4), (2, 2)]
    os.utime(tmp_path / "9.py", (1, 1))
    assert [a == b for a, b in zip(before, pieces(tmp_path, batch_bytes=10_000), strict=True)] == [1, 1, 1, 0]


def test_globs(tmp_path):
    root = write_files(tmp_path / "[work]", {"a/x.py": "x", "a/y.go": "x", "b/[s].py": "x", "b/s.py": "x"})
    assert names(read(root / "b/[s].py")) == [("", "[s].py")]
    assert names(read(root / "a/*.py")) == [("a", "x.py")]
    assert names(read(root / "**/*.go")) == [("[work]", "a/y.go")]
    assert names(read(root / "*")) == [("a", "x.py"), ("a", "y.go"), ("b", "[s].py"), ("b", "s.py")]
    assert names(read(root / "**/a")) == [("a", "x.py"), ("a", "y.go")]
    assert read(root / "**") == read(root)


def test_a_folder_of_shards_is_a_data_set_and_a_stray_shard_is_not(tmp_path):
    extras = {"README.md": "card", "dataset_infos.json": "{}", ".cache/x.py": "x", "data/._a.jsonl": "\0"}
    write_files(tmp_path / "d", {"data/a.jsonl": SHARD, "data/z.zip": zipped({"z.py": "x"}), **extras})
    assert names(read(tmp_path / "d")) == [("r", "row.py"), ("z", "z.py")]
    write_files(tmp_path / "s", {"a.jsonl": SHARD, "tools/main.py": "x"})
    assert names(read(tmp_path / "s")) == [("s", "tools/main.py")]
    assert reasons(read(tmp_path / "s")) == {"a.jsonl": "unknown_type"}
    assert names(read(tmp_path / "s", kind="dataset")) == [("r", "row.py")]
    assert ("d", "README.md") in names(read(tmp_path / "d", kind="source"))


def test_a_data_sets_shards_may_be_links_into_a_cache(tmp_path):
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/a.jsonl").symlink_to(write(tmp_path / "blobs/1f", SHARD))
    assert names(read(tmp_path / "snapshot")) == names(read(tmp_path / "snapshot/*.jsonl")) == [("r", "row.py")]


def test_output_folders_inside_a_tree_are_not_source(tmp_path):
    files = {"a.py": "x", "out/work.json": "{}", "old/manifest.json": MANIFEST, "old/README.md": "x"}
    proj = write_files(tmp_path / "p", files | {"web/manifest.json": '{"name": "fimbeam"}'})
    (tmp_path / "alias").symlink_to(proj)
    expected = [("p", "a.py"), ("p", "web/manifest.json")]
    assert names(read(proj, skip=tmp_path / "alias/out")) == expected
    assert names(read(f"{proj}/**/*.*", skip=proj / "out")) == expected
    assert names(read(f"{proj}/*", skip=proj / "out")) == [("p", "a.py"), ("web", "manifest.json")]


def test_curated_documents_are_read_verbatim(tmp_path):
    row = {"repo": "r", "path": "/a.ipynb", "text": "\ufeff" + "x" * 99, "language": "Odd", "license": "MIT"}
    row |= {"stars": 3, "description": "d", "fragment": True, "outline": b"\0\1", "split": "validation"}
    table = pa.Table.from_pylist([row | {"id": "0", "lines": 1}])
    marked = parquet(table.replace_schema_metadata({"fimbeam": "documents"}))
    out = write_files(tmp_path / "out", {"manifest.json": MANIFEST, "documents/a.parquet": marked, "index/a.pq": "x"})
    assert read(out, number=2, max_file_bytes=10, text_column="other", kind="source") == [Document(**row, input=2)]
    [plain] = read(write(tmp_path / "plain.parquet", parquet(table)))
    assert (plain.split, plain.outline) == ("", b"")


@pytest.mark.parametrize(
    ("files", "spec", "keys", "message"),
    [
        ({}, "nowhere", {}, "does not exist"),
        ({}, "*.jsonl", {}, "Nothing matches"),
        ({}, "", {}, "holds no files"),
        ({"a.7z": "x"}, "a.7z", {}, "Unpack it"),
        ({"a.CSV": "text\nx"}, "a.CSV", {}, "convert it"),
        ({"d/a.avro": "x", "d/state.json": "{}"}, "d", {}, "convert it"),
        ({"a.py": "x"}, "", {"kind": "dataset"}, "holds no JSON Lines"),
        ({"manifest.json": MANIFEST, "train/a.parquet": "x"}, "", {}, "--format documents"),
        ({"a.jsonl": SHARD, "b.parquet": "PAR1 and no footer"}, "", {}, "b.parquet is damaged"),
        ({"a.parquet": "version https://git-lfs.github.com/spec/v1\n"}, "", {}, "git lfs pull"),
    ],
)
def test_a_wrong_input_is_refused_before_the_job(tmp_path, files, spec, keys, message):
    with pytest.raises(RequestError, match=message):
        check_input(str(write_files(tmp_path, files) / spec), ReadSettings(**keys))


def test_an_object_store_gives_what_a_disk_does(tmp_path, monkeypatch):
    install(monkeypatch)
    rows = [{"path": f"{n}.py", "text": "x" * n} for n in range(1, 9)]
    files = {"p/a.py": "x", "p/[s].py": "y", "p/lib/.git/x": "x", "p/lib/b.py": "x", "p/old/manifest.json": MANIFEST}
    files |= {
        "p/out/c.py": "x",
        "d/a.jsonl": jsonl(rows),
        "d/b.parquet": parquet(rows),
        "d/c.zip": zipped({"z.c": "x"}),
    }
    write_files(tmp_path, files)
    for name in files:
        storage.write(f"s3://bucket/{name}", (tmp_path / name).read_bytes())
    for spec in ("p", "p/[s].py", "p/*.py", "p/**/*.py", "p/l*", "d", "d/*.jsonl"):
        remote = read(f"s3://bucket/{spec}", "s3://bucket/p/out", batch_bytes=50)
        assert remote == read(tmp_path / spec, tmp_path / "p/out", batch_bytes=50) != []
    with pytest.raises(RequestError, match="does not exist"):
        read("s3://bucket/nowhere")
