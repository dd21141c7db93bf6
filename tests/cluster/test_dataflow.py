"""Beam's real DataflowRunner, against an emulator of GCS and a stand-in for the service."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from cluster.standalone import TOOLS
from fimbeam.pipeline.output import bulk
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.transforms import storage
from tests.cluster.dataflow_service import dataflow
from tests.cluster.servers import FLAGS, data_set, fimbeam, refusal, succeeded

ROOT = Path(__file__).parents[2]
CLOUD = ["--runner=DataflowRunner", "--project=test-project", "--region=us-central1", "--no_auth"]


@pytest.fixture(scope="module")
def wheels(tool):
    """Takes the place of the package index."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("PIP_FIND_LINKS", str(tool(TOOLS / "wheels")))
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def image(wheels, tmp_path_factory):
    """The Python that the Dockerfile's steps leave. This environment's packages stand for the base image's."""
    folder = tmp_path_factory.mktemp("image")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "base.pth").write_text(sysconfig.get_path("purelib"))
    (pip := folder / "bin" / "pip").write_text(f'#!/bin/sh\nexec {folder}/bin/python -m pip "$@"\n')
    pip.chmod(0o755)
    (workdir := folder / "workdir").mkdir()
    sent = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    for step, words in re.findall(r"^(COPY|RUN) (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        if step == "RUN":
            path = f"{pip.parent}:{os.environ['PATH']}"
            subprocess.run(
                words, shell=True, check=True, cwd=workdir, env=os.environ | {"PATH": path, "PIP_QUIET": "1"}
            )
            continue
        *patterns, target = words.split()
        for path in (path for pattern in patterns for path in ROOT.glob(pattern) if path.name in sent):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, workdir / target)
    assert (packages / "fimbeam" / "pipeline" / "cli.py").exists() and not any(workdir.iterdir())
    return folder / "bin" / "python"


@pytest.fixture(scope="module")
def service(gcs, wheels, tmp_path_factory):
    with dataflow(tmp_path_factory.mktemp("worker")) as running:
        yield running


def test_a_launcher_without_a_checkout_and_a_clean_worker_give_the_local_bytes(service, image, source, local, tmp_path):
    storage.write("gs://bucket/dataflow/rows.jsonl", source.read_bytes())
    words = ["gs://bucket/dataflow/rows.jsonl", "-o", "gs://bucket/dataflow/out", *FLAGS, *CLOUD]
    result = fimbeam(*words, f"--dataflow_endpoint={service.endpoint}", python=image, cwd=tmp_path)
    assert not service.logs
    succeeded(result)
    assert data_set("gs://bucket/dataflow/out") == local

    jobs = [json.loads(request) for request in service.requests]
    assert [re.fullmatch(r"fimbeam-([a-z]+)-[0-9a-f]{8}", job["name"])[1] for job in jobs] == [
        "curate",
        "choose",
        "encode",
    ]
    (pool,) = jobs[0]["environment"]["workerPools"]
    assert (pool["machineType"], pool["numThreadsPerWorker"]) == ("n2-standard-8", 1)
    # The service takes requests of 20 MB and graphs of 10 MB.
    assert max(map(len, service.requests)) < 100_000
    assert max(graph.ByteSize() for graph in service.graphs) < 1_000_000


def test_the_workers_move_and_delete_a_large_run_s_files(service, monkeypatch):
    monkeypatch.setattr(bulk, "MANY_MOVES", 2)
    monkeypatch.setattr(bulk, "MANY_FILES", 2)
    work, before = "gs://bucket/chores/work", len(service.requests)
    for number in range(5):
        storage.write(f"{work}/code/shards/{number}", b"%d" % number)
        storage.write(f"{work}/code/data/0{number}/file")
    runner = choose_runner([*CLOUD, f"--dataflow_endpoint={service.endpoint}"], 0, [], "gs://bucket/chores")
    bulk.move_shards(
        [(f"{work}/code/shards/{n}", f"gs://bucket/chores/train/{n}") for n in range(5)], work, runner.spread
    )
    # The launcher cannot delete, so what is gone is the workers' doing.
    monkeypatch.setattr(storage, "delete", list)
    bulk.delete_from_runs(work, "data", runner.spread)
    assert len(service.requests) == before + 2
    assert [storage.read(f"gs://bucket/chores/train/{n}") for n in range(5)] == [b"%d" % n for n in range(5)]
    assert not list(storage.walk(f"{work}/code"))


def test_beam_accepts_the_options_and_an_image_replaces_the_wheel(gcs):
    """Beam checks less when the service is on localhost, so this translates a job for the real one, and stops there."""
    runner = choose_runner([*CLOUD, "--sdk_container_image=registry.example/fimbeam:1"], 0, [], "gs://bucket/out")
    pipeline = runner.pipeline("fimbeam-test", runner.options.given | {"dry_run": True})
    (environment,) = pipeline.run().job.proto_pipeline.components.environments.values()
    assert b"registry.example/fimbeam:1" in environment.payload and not runner.needs_wheel()


def test_a_missing_staging_bucket_is_found_before_submission(gcs):
    result = fimbeam("gs://bucket/in", "-o", "gs://bucket/out", *CLOUD, "--temp_location=gs://nowhere/temp")
    assert "The bucket of gs://nowhere/temp/ does not exist" in refusal(result, 2)
