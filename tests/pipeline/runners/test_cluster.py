"""What the cluster runners share, with Beam's own engine in a cluster's place."""

import os
import shutil
import signal
import zipfile
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module, metadata

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from fimbeam.pipeline import Recipe, build, job
from fimbeam.pipeline.output import bulk
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import Request
from fimbeam.pipeline.runners.cluster import ClusterRunner, root_cause
from fimbeam.pipeline.runners.options import parse_options
from fimbeam.pipeline.runners.staging import build_wheel
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.shortage import shortages
from fimbeam.transforms.engine.launch import reported
from fimbeam.transforms.read.listing import INPUTS
from tests.built import shard_hashes
from tests.samples import corpus, rows_of, write_jsonl


class Nearby(ClusterRunner):
    service = "Nearby"

    def __init__(self):
        super().__init__(parse_options([]), [])
        self.jobs = []

    def pipeline(self, job_name, settings):
        self.jobs.append(job_name.split("-")[1])
        return beam.Pipeline("FnApiRunner", PipelineOptions([], **settings))

    def needs_wheel(self):
        return False


@dataclass(frozen=True)
class Fail:
    error: Exception | None
    takes, gives, activity = (INPUTS,), (), "fail"

    def __call__(self, inputs, output):
        raise self.error or os.kill(os.getpid(), signal.SIGKILL)


def run(work, stage, versions=()):
    def phase(job, plan):
        job.run(stage, *job.load(INPUTS))
        job.save()

    runner, request = Nearby(), Request(["input"], Recipe(), {}, b"", b"", (), (), None)
    with runner.session(work, lambda *_: None) as launch:
        launch.versions = launch.versions | dict(versions)
        runner.run(phase, Plan(request, "", work), launch)


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (RequestError("Mend <größe>.\nThen go on."), RequestError, "Mend <größe>.\nThen go on."),
        (OSError(5, "Input/output error"), JobError, "OSError: [Errno 5] Input/output error"),
        (None, JobError, "A task's process died (signal SIGKILL). If memory ran out, give each slot more."),
    ],
)
def test_a_task_s_failure_keeps_its_kind_and_its_words(tmp_path, error, kind, message):
    with pytest.raises(kind, match=r"^On the worker [^ ]+: ") as caught:
        run(str(tmp_path), Fail(error))
    assert str(caught.value).partition(": ")[2] == message


def test_a_shortage_names_the_worker(tmp_path):
    with pytest.raises(JobError, match=r"^On the worker [^ ]+: No space is left on a disk"), shortages():
        run(str(tmp_path), Fail(OSError(28, "No space left on device")))


@pytest.mark.parametrize("name", ["fimbeam", "tokenizers"])
def test_a_worker_with_other_code_does_no_work(tmp_path, name):
    with pytest.raises(RequestError, match=rf"{name} is .+ here and 0\.1 on the launcher"):
        run(str(tmp_path), Fail(None), {name: "0.1"})


def test_a_new_run_stops_the_job_that_a_killed_one_left(tmp_path):
    with Nearby().session(work := str(tmp_path), lambda *_: None) as left, left.at_work():
        pass
    with Nearby().session(work, lambda *_: None), pytest.raises(RuntimeError) as caught:
        list(left.run(Fail(None), [[]]))
    assert "is not the folder that the launcher sees" in str(reported(str(caught.value)))


def test_a_worker_without_fimbeam(tmp_path):
    runner = Nearby()
    with (
        runner.session(str(tmp_path), lambda *_: None) as launch,
        pytest.raises(RequestError, match="not have fimbeam"),
    ):
        runner.execute("phase", launch, lambda start: start | beam.Create(["fimbeam_"]) | beam.Map(import_module))


def test_workers_need_no_file_that_the_recipe_names(tmp_path, monkeypatch, toy_recipe, toy_tokenizer):
    documents = corpus(6)
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(documents))
    (private := tmp_path / "launcher").mkdir()
    task = {"task_id": "0", "prompt": documents["repo1", "src/m5.py"], "canonical_solution": ""}
    recipe = toy_recipe.updated(
        {
            "tokenizer.name": shutil.copy(toy_tokenizer, private),
            "decontaminate.files": [str(write_jsonl(private / "tasks.jsonl", [task]))],
            "run.skip": ["dedup", "grammar"],
        }
    )
    runner = Nearby()
    runner.connected = lambda: nullcontext(shutil.rmtree(private))
    monkeypatch.setattr(job, "choose_runner", lambda *_: runner)
    counts = build(source, tmp_path / "out", recipe)["counts"]
    assert counts["kept"] == 5 and counts["splits"]["train"]["tokens"]


def test_the_graph_does_not_grow_with_the_inputs(tmp_path, monkeypatch, toy_recipe):
    real = [write_jsonl(tmp_path / f"{n}.jsonl", rows_of(corpus(1))) for n in range(200)]
    sizes = []

    def measure(pipeline):
        sizes.append(pipeline.to_runner_api().ByteSize())
        raise JobError("Measured.")

    monkeypatch.setattr(beam.Pipeline, "run", measure)
    monkeypatch.setattr(job, "choose_runner", lambda *_: Nearby())
    for inputs in (real[:1], [*real, *(f"/shared/{n}.jsonl" for n in range(20_000))]):
        with pytest.raises(JobError, match="Measured"):
            build(inputs, tmp_path / "out", toy_recipe.updated({"output.formats": ["documents"], "tokenizer.name": ""}))
    assert abs(sizes[1] - sizes[0]) < 1000


def test_workers_publish_and_clear_a_large_run(tmp_path, monkeypatch, toy_recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(20)))
    recipe = toy_recipe.updated({"run.skip": ["all"], "output.formats": ["documents"], "output.shard_bytes": 2048})
    build(source, tmp_path / "local", recipe)
    monkeypatch.setattr(job, "choose_runner", lambda *_: runner)
    for name in ("MANY_MOVES", "MANY_FILES", "_MOVES_PER_BATCH"):
        monkeypatch.setattr(bulk, name, 2)
    runner = Nearby()
    build(source, tmp_path / "out", recipe)
    assert runner.jobs == ["curate", "choose", "encode", "tidy", "tidy", "tidy"]
    assert shard_hashes(tmp_path / "out") == shard_hashes(tmp_path / "local")
    assert not (tmp_path / "out" / ".fimbeam-work").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "a.b.JobException: Failed\n\tat a.b.C.d(C.java:1)\nCaused by: java.io.IOException: No docker\n\t... 9",
            "No docker",
        ),
        (
            'x.ExecutionException: Traceback:\n  File "a.py"\n    raise KeyError: 1\nImportError: No x\n',
            "ImportError: No x",
        ),
        ("Job 1 failed in state FAILED: java.lang.IllegalStateException: Process died", "Process died"),
        ("unknown error", "unknown error"),
    ],
)
def test_the_root_cause_of_a_stack_trace(text, cause):
    assert root_cause(text) == cause


def test_the_staged_wheel_holds_the_code_and_pins_what_is_installed(tmp_path):
    with zipfile.ZipFile(build_wheel(str(tmp_path), ["/local/folder"])) as wheel:
        wheel.extractall(tmp_path / "site")
    (staged,) = metadata.distributions(path=[str(tmp_path / "site")])
    names = {str(file) for file in staged.files}
    assert {"fimbeam/transforms/engine/task.py", "fimbeam/transforms/tokenizers/tree/grammars/java.json.gz"} <= names
    assert not any("tests/" in name or name.endswith(".pyc") for name in names)
    pins = dict(line.split("==") for line in staged.requires)
    assert {"apache-beam", "tokenizers", "tree-sitter-python"} <= pins.keys() and "boto3" not in pins
    assert all(metadata.version(name) == version for name, version in pins.items())
