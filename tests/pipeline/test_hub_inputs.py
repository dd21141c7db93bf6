import os
import subprocess
import sys

import pytest
from huggingface_hub import constants

from fimbeam.pipeline import build
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.read.repository_lists import input_names, is_named
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.storage import patience
from tests.built import shard_hashes
from tests.mock_hub import DATA_SET, Hub
from tests.samples import corpus, rows_of, write_files
from tests.transforms.read.helpers import jsonl, names, parquet, read

ROOT = f"hf://datasets/{DATA_SET}"
ROWS = rows_of(corpus(12))
FILES = {
    "README.md": b"# Code\n",
    **{f"data/part-{n}.parquet": parquet(ROWS[n:9:3], row_group_size=1) for n in range(3)},
    "more größe/a #1.jsonl": jsonl(ROWS[9:]),
}


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(storage, "_stores", {})
    monkeypatch.setenv("HF_TOKEN", "made-up-token")
    hub.first = hub.push(FILES)
    yield hub
    hub.stop()


def paths(spec):
    return sorted(path for _, path in names(read(*input_names([spec], ReadSettings()))))


@pytest.mark.parametrize(
    ("rest", "rows"),
    [
        ("", ROWS),
        ("/data/", ROWS[:9]),
        ("@main/data/part-1.parquet", ROWS[1:9:3]),
        ("/data/part-[01].parquet", ROWS[:9:3] + ROWS[1:9:3]),
        ("/**/*.jsonl", ROWS[9:]),
        ("@refs/convert/parquet/*.parquet", ROWS[:1]),
    ],
)
def test_folders_files_globs_and_revisions(hub, rest, rows):
    hub.push({"0000.parquet": parquet(ROWS[:1])}, "refs/convert/parquet")
    assert paths(ROOT + rest) == sorted(row["path"] for row in rows)


def test_a_build_reads_one_commit_while_the_branch_moves_and_workers_list_nothing(hub, tmp_path, toy_recipe):
    def move_on(_):
        hub.push({"data/part-0.parquet": parquet(ROWS[:1])})

    hub.fault = move_on
    environment = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
    words = [f"{ROOT}/data/*.parquet", "-o", tmp_path / "hub", "--tokenizer", toy_recipe.tokenizer.name, "--workers=2"]
    command = [sys.executable, "-m", "fimbeam.pipeline", "build", *words, "--set=read.batch_bytes=2048"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert hub.asked.count("revision") == 1 and hub.asked.count("tree") <= 2 * 2
    manifest = (tmp_path / "hub/manifest.json").read_text()
    assert f"{ROOT}@{hub.first}/data/*.parquet" in manifest and "made-up-token" not in manifest

    recipe = type(toy_recipe)().updated({"tokenizer.name": toy_recipe.tokenizer.name})
    build(write_files(tmp_path / "copy", FILES) / "data", tmp_path / "local", recipe)
    assert shard_hashes(tmp_path / "hub") == shard_hashes(tmp_path / "local")


def test_rate_limits_and_faults_are_waited_out(hub, monkeypatch):
    pauses, faults = [], iter([429, 500, None, 503] * 100)
    monkeypatch.setattr(patience.time, "sleep", pauses.append)
    hub.fault = lambda _: next(faults)
    assert len(paths(f"{ROOT}/data")) == 9
    assert 55 < max(pauses) < 56 and min(pauses) < 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("hf://datasets/shop/other", "needs HF_TOKEN"),
        (f"{ROOT}@v9", "has no revision v9"),
        (f"{ROOT}/date", "does not exist"),
        (f"{ROOT}/data/*.arrow", "Nothing matches"),
        (f"hf://{DATA_SET}", "Write it as hf://datasets/OWNER/NAME"),
    ],
)
def test_a_wrong_address_is_explained(hub, tmp_path, fimbeam, spec, message):
    status, _, errors = fimbeam("build", spec, "-o", tmp_path / "out")
    assert status == 2 and message in errors


def test_the_hub_is_no_output(hub, fimbeam):
    status, _, errors = fimbeam("build", f"{ROOT}/data", "-o", f"{ROOT}/out")
    assert status == 2 and "can only be read" in errors


@pytest.mark.parametrize("name", [f"{ROOT}/data", f"{ROOT}@main/data/", DATA_SET, "data"])
def test_a_recipe_names_a_pinned_input_as_it_was_typed(name):
    assert is_named(f"{ROOT}@{'a' * 40}/data", name) and not is_named("hf://datasets/shop/other/docs", name)


@pytest.mark.parametrize(("faults", "message"), [([None, 404], "listing broke off"), ([402], "allowance of downloads")])
def test_a_listing_that_breaks_off_fails_the_job(hub, faults, message):
    hub.fault = lambda _: faults.pop(0)
    with pytest.raises(JobError, match=message):
        list(storage.walk(f"{ROOT}/data"))
