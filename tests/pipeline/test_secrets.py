"""What a build does with the secrets that it finds: it lists their places, and writes their values nowhere."""

import random
import string

import pyarrow as pa
import pytest

from fimbeam.pipeline import Recipe, build
from fimbeam.transforms import storage
from tests.built import records
from tests.samples import python_file, write, write_files
from tests.transforms.read.helpers import jsonl, tarred

RECIPE = Recipe().updated({"output.formats": ["documents"]})
TOKEN = "ghp_" + "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=36))
FILES = {
    "app/deploy.py": f'import os\n\nGITHUB = "{TOKEN}"\n\n# Ask ann.lee@shopmail.org\n',
    "app/clean.py": python_file(0),
}


@pytest.mark.parametrize("name", ["app", "app.tar"])
def test_replacements_are_listed_by_file_line_and_kind(tmp_path, fimbeam, name):
    write_files(tmp_path, FILES | {"app.tar": tarred(FILES)})
    build(tmp_path / name, out := tmp_path / "out", RECIPE)
    assert records(out, "scrubbed") == [
        {"repo": "app", "path": "deploy.py", "line": 3, "kind": "key"},
        {"repo": "app", "path": "deploy.py", "line": 5, "kind": "email"},
    ]
    assert fimbeam("inspect", out, "--scrubbed", "key")[1].split() == ["key", "1", "app/deploy.py:3"]
    assert fimbeam("verify", out)[0] == 0
    write(out / "manifest.json", (out / "manifest.json").read_text().replace('"email": 1', '"email": 2'))
    assert "scrubbed/" in "".join(fimbeam("verify", out)[1:])


def test_no_file_that_a_build_writes_holds_a_secret_name(tmp_path, monkeypatch):
    tree = write_files(tmp_path / "ann.lee@shopmail.org", {f"{TOKEN}/a.py": python_file(1), f"{TOKEN}.bin": "x"})
    shard = write(tmp_path / f"{TOKEN}.jsonl", jsonl([{"path": "b.py", "text": python_file(2)}]) + b"broken\n")
    written, plain_write = [], storage.write
    monkeypatch.setattr(storage, "write", lambda path, *data: (written.extend(data), plain_write(path, *data)))
    recipe = RECIPE.updated({"mix.input_weights": {shard.name: 1}, "select.exclude_paths": [f"{TOKEN}.bin"]})
    assert build([tree, shard], tmp_path / "out", recipe, workers=1)["counts"]["kept"] == 2
    everything = b"".join(pa.py_buffer(data).to_pybytes() for data in written)
    assert b"a.py" in everything and TOKEN.encode() not in everything and b"ann.lee" not in everything
