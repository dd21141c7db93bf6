import json
import tarfile
import zipfile

import msgspec
import pytest

from fimbeam.transforms.core.errors import JobError
from tests import memory_store
from tests.samples import write, write_files
from tests.transforms.read.helpers import documents, pieces, read, reasons, tarred, zipped
from tests.transforms.read.licenses import APACHE, GPL, MIT
from tests.transforms.read.test_git import checkout

pytestmark = pytest.mark.usefixtures("plain_git")

TREE = {
    ".gitattributes": "\ufeff*.page linguist-language=PHP\r\nsdk/** linguist-generated\r\n*.js -linguist-vendored\r\n",
    "LICENSE": MIT,
    "index.page": "<?php echo 1;",
    "sdk/.gitattributes": "own.py linguist-generated=False\n",
    "sdk/LICENSES/Apache-2.0.txt": APACHE,
    "sdk/api.py": "x",
    "sdk/own.py": "x",
    "sdk/sub/.git": "gitdir: nowhere",
    "sdk/sub/b.js": "x",
    "tools/COPYING": GPL,
    "tools/c.js": "x",
    "z.py": "x",
}
DECLARED = {
    "index.page": ("php", "", "MIT"),
    "api.py": ("python", "linguist-generated", "Apache-2.0 AND MIT"),
    "own.py": ("python", "-linguist-generated", "Apache-2.0 AND MIT"),
    "b.js": ("javascript", "", ""),
    "c.js": ("javascript", "-linguist-vendored", "GPL-3.0-or-later"),
    "z.py": ("python", "", "MIT"),
}


def declared(spec, **keys):
    found = {it.path.rpartition("/")[2]: it for it in documents(read(spec, **keys))}
    return {name: (it.language, it.attributes, it.license) for name, it in found.items() if name in DECLARED}


def test_every_form_of_a_tree_declares_the_same(tmp_path, monkeypatch):
    backwards = {f"shop/{name}": TREE[name] for name in reversed(TREE)}
    memory_store.install(monkeypatch).objects |= {f"s3://bucket/{name}": it.encode() for name, it in backwards.items()}
    forms = [
        write_files(tmp_path / "plain", TREE),
        checkout(tmp_path / "checkout", TREE),
        write(tmp_path / "a.zip", zipped(backwards)),
        write(tmp_path / "a.tar", tarred(backwards)),
        write(tmp_path / "b.tar", tarred({f"./{name}": text for name, text in TREE.items()})),
        tmp_path / "plain/**/*.*",
        "s3://bucket/shop",
    ]
    assert [declared(form, batch_bytes=1) for form in forms] == [DECLARED] * len(forms)


def test_a_linked_licence_is_its_target_in_every_form(tmp_path):
    files = {"LICENSE-MIT": MIT, "LICENSE-GPL": GPL, "lib/z.py": "x"}
    (write_files(tmp_path / "p", files) / "lib/LICENSE").symlink_to("../LICENSE-MIT")
    in_zip, in_tar, hard = (
        zipfile.ZipInfo("lib/LICENSE"),
        tarfile.TarInfo("lib/LICENSE"),
        tarfile.TarInfo("lib/LICENSE"),
    )
    in_zip.external_attr = 0o120777 << 16
    in_tar.type, in_tar.linkname = tarfile.SYMTYPE, "../LICENSE-MIT"
    hard.type, hard.linkname = tarfile.LNKTYPE, "LICENSE-MIT"
    forms = [
        tmp_path / "p",
        write(tmp_path / "a.zip", zipped(files | {in_zip: "../LICENSE-MIT"})),
        write(tmp_path / "a.tar", tarred(files | {in_tar: ""})),
        write(tmp_path / "b.tar", tarred(files | {hard: ""})),
    ]
    assert [declared(form)["z.py"][2] for form in forms] == ["MIT"] * 4


def test_a_subfolder_or_a_glob_follows_its_checkout_unless_that_ignores_it(tmp_path):
    shop = checkout(tmp_path / "shop", TREE | {".gitignore": "downloads\n", "downloads/z.py": "x"})
    for spec in "sdk", "sdk/*.py", "sdk/**/*.py", "s*":
        assert declared(shop / spec)["api.py"] == DECLARED["api.py"]
    assert declared(shop / "sdk/*/*.js") == {"b.js": DECLARED["b.js"]}
    assert declared(shop / "downloads") == declared(shop / "downloads/*.py") == {"z.py": ("python", "", "")}
    assert declared(write_files(tmp_path / "plain", TREE) / "sdk")["api.py"] == ("python", "", "Apache-2.0")


def test_a_declared_language_names_rejects_and_leaves_a_notebook_one(tmp_path):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "go()", "outputs": ["x" * 500]}], "nbformat": 4})
    files = {".gitattributes": "*.ipynb linguist-language=Python\n*.x linguist-language=C\n", "a.ipynb": notebook}
    items = read(write_files(tmp_path, files | {"big.x": "x" * 300, "other.zzz": "x"}), max_file_bytes=200)
    assert [it.text.strip() for it in documents(items) if it.fragment] == ["go()"]
    assert {(it.path, it.language) for it in items if it.path == "big.x"} == {("big.x", "c")}
    assert (reasons(items)["big.x"], reasons(items)["other.zzz"]) == ("too_large", "unknown_type")


def test_the_listing_changes_with_a_declaration_and_is_as_released_without_one(tmp_path):
    shop = checkout(tmp_path, {"src/a.py": "x"})

    def listing():
        (source,) = pieces(shop / "src")
        return json.loads(msgspec.json.encode(source.as_stored()))["files"][0]

    released = listing()
    write(shop / ".gitattributes", "*.c linguist-vendored\n")
    assert listing() == released and len(released) == 6
    write_files(shop, {"LICENSE": MIT, ".gitattributes": "*.py linguist-vendored\n"})
    assert listing() == [*released, ["", "linguist-vendored", "MIT"]]


@pytest.mark.parametrize("name", ["LICENSE", ".gitattributes"])
def test_a_fault_is_not_taken_for_absence(tmp_path, monkeypatch, name):
    def failing(location, *_):
        raise OSError(5, "Input/output error")

    def vanished(location, *_):
        raise FileNotFoundError(2, "No such object")

    write_files(tmp_path, {name: "x", "a.py": "x"})
    store = memory_store.install(monkeypatch)
    store.objects |= {f"s3://bucket/p/{name}": b"x", "s3://bucket/p/a.py": b"x"}
    monkeypatch.setattr(store, "get", vanished)
    monkeypatch.setattr("fimbeam.transforms.read.disk.open", failing, raising=False)
    for spec in tmp_path, "s3://bucket/p":
        with pytest.raises(JobError, match=f"Cannot read {spec}/{name}"):
            pieces(spec)
