import hashlib
import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.memory_store import install

FORMATS = {"output.formats": ["parquet", "tfrecord", "megatron", "documents"], "mix.validation": 0.3, "mix.epochs": 2}
SHARD = "train/part-00001.parquet"


@pytest.fixture
def copy(data_set, tmp_path):
    return lambda settings=(): shutil.copytree(data_set(settings), tmp_path / "copy")


@pytest.fixture
def faults(fimbeam):
    def run(folder):
        status, output, error = fimbeam("verify", folder)
        assert status == 1 and "does not match its manifest" in error
        return [line for line in output.splitlines() if ": " in line]

    return run


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def vouch(folder, name):
    """Gives the manifest the file's new checksum, as a faulty build would have."""
    data = (folder / name).read_bytes()
    facts = {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    edit_manifest(folder, lambda it: next(file for file in it["files"] if file["path"] == name).update(facts))


def edit_rows(folder, name, change):
    table = pq.read_table(folder / name)
    change(rows := table.to_pylist())
    pq.write_table(pa.Table.from_pylist(rows, table.schema), folder / name)
    vouch(folder, name)


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


def test_every_kind_of_data_set_is_sound(fimbeam, any_data_set):
    status, output, _ = fimbeam("verify", any_data_set)
    assert (status, output.splitlines()[-1]) == (0, f"{any_data_set} is sound.")


def test_a_data_set_in_an_object_store(fimbeam, data_set, monkeypatch):
    store = install(monkeypatch)
    for path in filter(Path.is_file, data_set().rglob("*")):
        store.put(f"s3://bucket/set/{path.relative_to(data_set())}", path.read_bytes())
    assert fimbeam("verify", "s3://bucket/set")[0] == 0
    assert fimbeam("inspect", "s3://bucket/set/") == fimbeam("inspect", data_set())


def test_a_flipped_byte_in_any_file_is_caught(copy, faults):
    folder = copy(FORMATS)
    for file in json.loads((folder / "manifest.json").read_text())["files"]:
        flip(folder / file["path"], file["size"] // 2)
        assert faults(folder) == [
            f"{file['path']}: does not match its checksum: it is damaged, or comes from another run"
        ]
        flip(folder / file["path"], file["size"] // 2)


def test_missing_and_stray_shards_are_caught_and_other_files_left_alone(copy, faults):
    folder = copy()
    (folder / SHARD).rename(folder / "train/part-00099.parquet")
    (folder / "notes.txt").touch()
    (folder / "train/.DS_Store").touch()
    assert faults(folder) == [
        f"{SHARD}: is missing",
        "train/part-00099.parquet: is not in the manifest, and loaders would read it: move it away",
    ]


def test_a_shard_from_another_run_is_caught_even_if_the_manifest_vouches_for_it(copy, faults, data_set):
    shutil.copy(data_set({"run.seed": 1}) / SHARD, (folder := copy()) / SHARD)
    assert [line.partition(":")[0] for line in faults(folder)] == [SHARD]
    vouch(folder, SHARD)
    assert {line.partition(":")[0] for line in faults(folder)} == {SHARD}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("input_ids", 500, "row 2 is malformed: it holds the id 500, and ids run from 0 to 499"),
        ("input_ids", -1, "row 2 is malformed: it holds the id -1"),
        ("input_ids", 2, "an example in row 2 is malformed: "),
        ("seq_lengths", 1, "row 2 is malformed: input_ids has"),
        ("seq_lengths", 257, "and the sequence length is 256"),
        ("piece_counts", 2, "row 2 is malformed: document_ids has"),
        ("layouts", "mps", "its layout 'mps' is unknown"),
        ("document_ids", "abc", "its document abc is not among the index's train files"),
        ("byte_ends", 10**6, "to 1,000,000 are not in its document"),
        ("epochs", 1, "its document has no epoch 1"),
    ],
)
def test_a_malformed_row_is_named(copy, faults, column, value, message):
    edit_rows(folder := copy(), SHARD, lambda rows: rows[2][column].__setitem__(0, value))
    first, *others = faults(folder)
    assert first.startswith(f"{SHARD}: ") and message in first
    assert all(line.startswith(f"{SHARD}: ") for line in others)


@pytest.mark.parametrize(("shift", "message"), [(1, "are in no example of epoch 0"), (-1, "repeats bytes")])
def test_a_gap_or_an_overlap_of_one_byte_is_found(copy, faults, shift, message):
    def change(rows):
        next(row for row in rows if row["byte_starts"][0])["byte_starts"][0] += shift

    edit_rows(folder := copy(), SHARD, change)
    summary, fault = faults(folder)
    assert summary == "index/: the examples do not cover 1 of the 13 kept files as they must"
    assert fault.startswith(f"{SHARD}: of repo") and message in fault


def test_formats_must_agree(copy, faults):
    flip((folder := copy(FORMATS)) / "train/part-00001.bin", 10)
    vouch(folder, "train/part-00001.bin")
    assert faults(folder) == [f"train/part-00001.bin: input_ids of row 0 differs from that in {SHARD}"]


@pytest.mark.parametrize("name", ["train/part-00001.tfrecord", SHARD, "index/part-00000.parquet"])
def test_a_file_that_cannot_be_decoded_is_named(copy, faults, name):
    ((folder := copy(FORMATS)) / name).write_bytes(b"\x04" + bytes(40))
    vouch(folder, name)
    assert [line.split(": ")[:2] for line in faults(folder)] == [[name, "cannot be read"]]


def test_a_changed_document_is_caught(copy, faults):
    edit_rows(folder := copy(FORMATS), name := "documents/part-00000.parquet", lambda rows: rows[0].update(text="x"))
    (fault,) = faults(folder)
    assert fault.startswith(f"{name}: the text of repo") and fault.endswith("does not match its id")


def test_rows_that_are_cut_must_follow_on(copy, faults):
    edit_rows(folder := copy({"pack.mode": "concatenate"}), SHARD, lambda rows: rows.insert(1, rows.pop(2)))
    assert "row 1 does not go on where the row before it ends" in faults(folder)[0]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda counts: counts.update(read=17), "manifest.json: files read: 16 were found, and the manifest says 17"),
        (lambda counts: counts["splits"]["train"].update(tokens=5), "train/: tokens: "),
        (lambda counts: counts["languages"]["python"].update(files=5), "index/: python files: 12 were found"),
        (lambda counts: counts["layouts"].update(plain=0), "manifest.json: plain layouts: "),
        (lambda counts: counts["rejected"].update(empty=2, duplicate=1), "rejected/: rows for duplicate: 2 were"),
    ],
)
def test_counts_are_checked(copy, faults, change, fault):
    edit_manifest(folder := copy(), lambda manifest: change(manifest["counts"]))
    assert faults(folder)[0].startswith(fault)


def test_a_damaged_manifest_is_a_fault_and_none_is_a_wrong_request(copy, fimbeam):
    edit_manifest(folder := copy(), lambda manifest: manifest["counts"].pop("splits"))
    assert fimbeam("verify", folder)[::2] == (
        1,
        f"fimbeam: {folder}/manifest.json is damaged: Object missing required field `splits` - at `$.counts`\n",
    )
    (folder / "manifest.json").write_text("{")
    assert fimbeam("verify", folder)[0] == 1
    (folder / "manifest.json").unlink()
    assert fimbeam("verify", folder)[0] == 2
