"""Damaged containers, and what archives can hold."""

import errno
import io
import random
import stat
import tarfile
import tracemalloc
import zipfile

import pytest

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.errors import RequestError
from tests.samples import write
from tests.transforms.read.helpers import (
    PACKERS,
    documents,
    jsonl,
    names,
    parquet,
    pieces,
    read,
    reasons,
    tarred,
    zipped,
)

FILES = {f"p/{n}.py": random.Random(n).randbytes(200).hex() for n in range(20)}
ROWS = [{"repo": "p", "path": path[2:], "text": text} for path, text in FILES.items()]
WHOLE = {
    "a.zip": zipped(FILES),
    "a.parquet": parquet(ROWS, row_group_size=5, write_page_checksum=True),
    **{f"a.jsonl.{suffix}": pack(jsonl(ROWS[:3])) + pack(jsonl(ROWS[3:])) for suffix, pack in PACKERS.items()},
    **{f"a.tar.{suffix}": pack(tarred(FILES)) for suffix, pack in PACKERS.items()},
}


def assert_damaged(path, message="", **keys):
    with pytest.raises(RequestError, match=f"{path.name} is damaged.*{message}.*read.quarantine"):
        read(path, **keys)
    items = read(path, quarantine=True, **keys)
    assert reasons(items) == {path.name: "damaged_container"}
    assert items == read(path, quarantine=True, **keys)


@pytest.mark.parametrize("end", [0, 1, 9, 2500, -4, -1])
@pytest.mark.parametrize("name", WHOLE)
def test_a_cut_off_container_is_an_error_or_quarantined(tmp_path, name, end):
    assert_damaged(write(tmp_path / name, WHOLE[name][:end]))


@pytest.mark.parametrize("end", [512, 600, 1024, 1100, 20 * 1024])
def test_a_plain_tar_is_damaged_wherever_it_is_cut(tmp_path, end):
    assert_damaged(write(tmp_path / "a.tar", tarred(FILES)[:end]))


def test_a_garbled_tar_header_is_not_the_end(tmp_path):
    data = tarred(FILES)
    assert_damaged(write(tmp_path / "a.tar", data[:1024] + b"?" + data[1025:]), "neither a member nor the end")


@pytest.mark.parametrize("name", ["a.zip", "a.parquet", "a.jsonl.gz", "a.jsonl.bz2", "a.jsonl.xz", "a.tar.gz"])
def test_a_changed_byte_never_crashes_or_garbles_a_quarantined_read(tmp_path, name):
    rng, found = random.Random(0), 0
    for _ in range(60):
        data = bytearray(WHOLE[name])
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
        try:
            items = read(write(tmp_path / name, data), quarantine=True)
        except RequestError as error:
            assert name == "a.parquet"
            assert "column" in str(error)
            continue
        found += "damaged_container" in reasons(items).values()
        assert {document.text for document in documents(items)} <= set(FILES.values())
    assert found >= 20


def test_a_failing_disk_is_not_quarantined(tmp_path, monkeypatch):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if size > 100:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    path = write(tmp_path / "a.jsonl.gz", WHOLE["a.jsonl.gz"])
    monkeypatch.setattr(storage, "open_file", lambda _: Failing(path.read_bytes()))
    with pytest.raises(OSError, match="Input/output"):
        read(path, quarantine=True)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_an_archive_has_a_limit(tmp_path, name):
    assert_damaged(write(tmp_path / name, WHOLE[name]), "read.max_archive_bytes", max_archive_bytes=5000)


def test_a_zip_that_cannot_be_unpacked_safely_is_refused(tmp_path):
    assert_damaged(write(tmp_path / "a.zip", zipped(FILES, zipfile.ZIP_BZIP2)), "other than deflate")
    data = bytearray(WHOLE["a.zip"])
    data[data.index(b"PK\1\2") + 8] |= 1
    assert_damaged(write(tmp_path / "a.zip", data), "encrypted")


def test_bombs_are_never_held_in_memory(tmp_path):
    size = 40 << 20
    honest = zipped({"a.py": b" " * size})
    long_name = tarfile.TarInfo("a.py")
    long_name.type = tarfile.GNUTYPE_LONGNAME
    bombs = {
        "honest.zip": honest,
        "lying.zip": honest.replace(size.to_bytes(4, "little"), (9).to_bytes(4, "little")),
        "member.tar.zst": PACKERS["zst"](tarred({"a.py": b" " * size})),
        "header.tar.zst": PACKERS["zst"](tarred({long_name: b" " * size})),
        "line.jsonl.zst": PACKERS["zst"](b"x" * size),
    }
    outcomes = []
    tracemalloc.start()
    try:
        for name, data in bombs.items():
            outcomes += reasons(read(write(tmp_path / name, data), quarantine=True, max_record_bytes=1 << 20)).values()
        assert tracemalloc.get_traced_memory()[1] < size / 3
    finally:
        tracemalloc.stop()
    assert outcomes == ["too_large", "damaged_container", "too_large", "damaged_container", "too_large"]


def test_links_in_archives_are_rejected(tmp_path):
    in_zip, in_tar = zipfile.ZipInfo("b.py"), tarfile.TarInfo("b.py")
    in_zip.external_attr = (stat.S_IFLNK | 0o777) << 16
    in_tar.type, in_tar.linkname = tarfile.SYMTYPE, "a.py"
    for name, data in {"p.zip": zipped({in_zip: "a.py"}), "p.tar": tarred({in_tar: ""})}.items():
        assert read(write(tmp_path / name, data)) == [Reject("p", "b.py", "link", "", "python")]


def test_the_top_folder_of_an_archive_is_its_repo_unless_it_was_packed_from_inside(tmp_path):
    assert names(read(write(tmp_path / "p.tar", tarred({"src/a.py": "x"})))) == [("src", "a.py")]
    assert names(read(write(tmp_path / "p.tar", tarred({"./src/a.py": "x"})))) == [("p", "src/a.py")]
    assert names(read(write(tmp_path / "p.tar", tarred({"a/a.py": "x", "b/b.py": "x"}))))[0] == ("p", "a/a.py")


def test_zip_names_in_unmarked_utf8(tmp_path):
    data = zipped({"cafXX.py": "x"}).replace(b"cafXX", "café".encode())
    assert names(read(write(tmp_path / "p.zip", data))) == [("p", "café.py")]


def test_a_zip_is_cut_by_members_and_a_tar_is_streamed(tmp_path):
    assert [piece.size for piece in pieces(write(tmp_path / "a.zip", WHOLE["a.zip"]), batch_bytes=21_000)] == [4000] * 2
    assert [piece.streamed for piece in pieces(write(tmp_path / "a.tgz", WHOLE["a.tar.gz"]))] == [True]
