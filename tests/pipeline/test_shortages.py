"""Memory or a disk that runs out gives advice and exit status 1, and never a verdict on a file."""

import errno
import os
import subprocess
import sys

import pyarrow as pa
import pytest

from fimbeam.pipeline import build
from fimbeam.pipeline.toml import to_toml
from tests.built import shard_hashes
from tests.samples import corpus, rows_of, write, write_jsonl

FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
RESUME = " Run the same command again to resume.\n"
NO_MEMORY = "fimbeam: Memory ran out. Give fimbeam more memory. A build needs less with fewer --workers."


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def job(tmp_path, toy_recipe):
    recipe = toy_recipe.updated({"run.skip": ["all"], "read.batch_bytes": 4096})
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(10)))
    words = ["build", source, "-o", tmp_path / "out", "--recipe", write(tmp_path / "recipe.toml", to_toml(recipe))]
    return source, recipe, words


@pytest.mark.parametrize(
    ("place", "error", "advice"),
    [
        ("pipeline.job.checked_request", ImportError("a.so: failed to map segment from shared object"), NO_MEMORY),
        ("transforms.objectives.fim.Fim.examples", MemoryError(), NO_MEMORY),
        ("transforms.engine.phase.read_page", RuntimeError("can't start new thread"), NO_MEMORY),
        ("transforms.pack.rows.best_fit", pa.ArrowMemoryError("malloc of size 64 failed"), NO_MEMORY),
        ("transforms.write.shards.parquet_file", FULL, "which TMPDIR can move."),
        ("pipeline.output.folder.write_manifest", OSError(errno.EDQUOT, os.strerror(errno.EDQUOT)), "can move."),
    ],
)
def test_a_build_says_what_to_do_and_resumes(fimbeam, tmp_path, job, monkeypatch, place, error, advice):
    source, recipe, words = job
    with monkeypatch.context() as patch:
        patch.setattr(f"fimbeam.{place}", raising(error))
        status, _, errors = fimbeam(*words, "--workers=1")
    assert status == 1 and errors.endswith(advice + RESUME)
    assert not (tmp_path / "out/manifest.json").exists()
    assert fimbeam(*words, "--workers=1")[0] == 0
    build(source, tmp_path / "whole", recipe)
    assert shard_hashes(tmp_path / "out") == shard_hashes(tmp_path / "whole")


def test_a_worker_that_runs_out_of_memory_fails_the_build(fimbeam, tmp_path, job):
    step = write(tmp_path / "greedy.py", "def step(document):\n    return bytearray(1 << 60)\n")
    status, _, errors = fimbeam(*job[2], "--workers=2", "--set", f'steps=[{{use="{step}:step"}}]')
    assert status == 1 and errors.endswith(NO_MEMORY + RESUME)


@pytest.mark.parametrize("command", ["verify", "inspect"])
def test_a_data_set_is_not_blamed(fimbeam, data_set, monkeypatch, command):
    folder = data_set()
    monkeypatch.setattr("fimbeam.transforms.dataset.parquet.ParquetShard.row", raising(MemoryError()))
    status, output, errors = fimbeam(command, folder)
    assert (status, errors) == (1, NO_MEMORY + "\n") and "cannot be read" not in output


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    with open("/dev/full", "w") as full:
        run = subprocess.run([sys.executable, "-m", "fimbeam.pipeline", "recipe"], stdout=full, stderr=subprocess.PIPE)
    (line,) = run.stderr.decode().splitlines()
    assert run.returncode == 1 and line.startswith("fimbeam: No space is left on a disk.")
