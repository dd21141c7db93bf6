"""Builds in processes of their own, which are killed."""

import os
import random
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from fimbeam.pipeline import build
from fimbeam.pipeline.toml import to_toml
from tests.built import shard_hashes
from tests.samples import corpus, rows_of, write_jsonl

# Forks a build for each line of input, so that Beam is imported once. It dies at its n-th change to the disk.
KILLER = """
import itertools, os, signal, sys
import fimbeam.pipeline.graph, fimbeam.pipeline.job
from fimbeam.pipeline.cli import main

def fatal(function, changes, last):
    def changed(*arguments, **keywords):
        if next(changes) == last:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments, **keywords)
    return changed

for line in sys.stdin:
    last, folder = line.split()
    if not (child := os.fork()):
        os.dup2(2, 1)
        changes = itertools.count(1)
        for name in ("replace", "remove", "unlink"):
            setattr(os, name, fatal(getattr(os, name), changes, int(last)))
        main([*sys.argv[1:], "-o", folder])
        open(folder + ".changes", "w").write(str(next(changes)))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture
def job(tmp_path, toy_recipe):
    recipe = toy_recipe.updated({"read.batch_bytes": 8192, "output.shard_bytes": 4096, "run.skip": ["grammar"]})
    (tmp_path / "recipe.toml").write_text(to_toml(recipe))
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(20)))
    return source, recipe, ["build", str(source), "--recipe", str(tmp_path / "recipe.toml")]


def test_a_run_killed_at_any_point_resumes_to_the_same_shards(tmp_path, job):
    source, recipe, words = job
    command = [sys.executable, "-c", KILLER, *words, "--workers=1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as killer:

        def run(last, folder):
            print(last, folder, file=killer.stdin)
            return int(killer.stdout.readline())

        assert run(0, tmp_path / "whole") == 0
        expected, changes = shard_hashes(tmp_path / "whole"), int((tmp_path / "whole.changes").read_text())
        rng = random.Random(0)
        for point in range(20):
            out = tmp_path / str(point)
            assert run(1 + int((point + rng.random()) * (changes - 1) / 20), out) == -signal.SIGKILL
            assert not (out / "manifest.json").exists() or shard_hashes(out) == expected
            build(source, out, recipe, workers=1)
            assert shard_hashes(out) == expected
            assert not list(out.rglob(".*"))


@pytest.mark.parametrize(
    ("victim", "sent", "status", "message"),
    [
        ("worker", signal.SIGKILL, 1, "A worker process died"),
        ("launcher", signal.SIGINT, 130, "Interrupted"),
        ("launcher", signal.SIGKILL, -signal.SIGKILL, ""),
    ],
)
def test_a_death_is_an_error_and_leaves_no_process(tmp_path, job, victim, sent, status, message):
    words = [*job[2], "-o", tmp_path / "out", "--workers=2", "--skip=dedup", "--set=mix.epochs=1000"]
    # A shell's background job, as a test run may be, ignores Ctrl-C and passes that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [sys.executable, "-m", "fimbeam.pipeline", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as run:
        assert "Encoding ...\n" in iter(run.stderr.readline, "")
        family = psutil.Process(run.pid).children(recursive=True)
        workers = [child for child in family if child.ppid() == run.pid and child.children()]
        assert len(workers) == 2
        os.kill(workers[0].pid if victim == "worker" else run.pid, sent)
        errors = run.stderr.read()
    assert (run.returncode, message in errors, "Traceback" in errors) == (status, True, False)
    assert all(map(ends, family))


def ends(process):
    for _ in range(300):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False
