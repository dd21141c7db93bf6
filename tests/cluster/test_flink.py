"""A standalone cluster of two task managers, whose workers are processes that get fimbeam from the staged wheel."""

import gzip
import os
import signal
import subprocess

import pytest

from tests.cluster.servers import FLAGS, command, data_set, fimbeam, free_port, listens, refusal, succeeded, until
from tests.histories import history, imported
from tests.repositories import AFTER, CUT_OFF, Checkout, function, git_server
from tests.samples import python_file

ONCE = "--number_of_execution_retries=0"


def jobs(flink):
    return sorted(flink.ask("jobs/overview")["jobs"], key=lambda job: job["start-time"])


def settled(flink):
    """The last job's final state, once its slots are free again."""
    # A job that is starting or being cancelled may hold no slots, so free slots do not show that it has ended.
    until(lambda: jobs(flink)[-1]["state"] in ("FINISHED", "FAILED", "CANCELED"))
    until(lambda: (overview := flink.ask("overview"))["slots-available"] == overview["slots-total"])
    return jobs(flink)[-1]["state"]


def busy_task_managers(flink, step):
    subtasks = [
        subtask
        for job in jobs(flink)
        for vertex in flink.ask(f"jobs/{job['jid']}")["vertices"]
        if f"{step}/Group" in vertex["name"]
        for subtask in flink.ask(f"jobs/{job['jid']}/vertices/{vertex['id']}")["subtasks"]
    ]
    return {subtask["taskmanager-id"] for subtask in subtasks if subtask["metrics"]["read-records"]}


def booted_by(flink, folder, script):
    (boot := folder / "boot").write_text(f"#!/bin/sh\n{script}\n")
    boot.chmod(0o755)
    return [*flink.options[:-1], f"--environment_option=process_command={boot}"]


def test_the_default_recipe_gives_the_local_bytes_on_both_task_managers(flink, source, local, tmp_path):
    succeeded(fimbeam(source, "-o", tmp_path / "out", *FLAGS, *flink.options))
    assert data_set(tmp_path / "out") == local
    assert settled(flink) == "FINISHED"
    for step in ("Curate", "Encode", "WriteShards"):
        assert len(busy_task_managers(flink, step)) == 2, step
    vertices = [vertex["name"] for job in jobs(flink) for vertex in flink.ask(f"jobs/{job['jid']}")["vertices"]]
    for stage in ("ListInputs", "Curate", "MatchBands 1", "Assign", "TrainTokenizer", "Encode", "WriteShards"):
        assert any(name.startswith(f"{stage}/Group") for name in vertices), stage


def test_completion_from_git_urls_gives_the_local_bytes_and_the_same_test(flink, tmp_path):
    for name in ("api", "web"):
        checkout = Checkout(tmp_path / name)
        checkout.commit({f"m{number}.py": python_file(f"{name}{number}") for number in range(8)})
        for number in range(3):
            checkout.commit({f"later{number}.py": function(f"{name}{number}")}, AFTER)
        checkout.bare(tmp_path / f"{name}.git")
    flags = ["--objective=completion", "--format=parquet,jsonl", "--examples=300", "--skip=dedup", *FLAGS[1:5]]
    with git_server(tmp_path) as site:
        words = [f"http://{site}/api.git", f"http://{site}/web.git", f"--cut-off={CUT_OFF}", *flags]
        succeeded(fimbeam(*words, "-o", tmp_path / "local"))
        succeeded(fimbeam(*words, "-o", tmp_path / "out", *flink.options))
    counts, files = built = data_set(tmp_path / "out")
    assert built == data_set(tmp_path / "local")
    assert counts["holes"]["examples"] == 300 and counts["holes"]["with_context"]
    assert len(files["test/part-00000.jsonl"].splitlines()) == 18
    assert settled(flink) == "FINISHED"


def test_next_edits_give_the_local_bytes(flink, tmp_path):
    words = [imported(tmp_path / "shop.git", history(60)), "--objective=next-edit", "--format=parquet,jsonl"]
    words += ["--cut-off=2023-12-25", "--examples=40", "--skip=dedup", *FLAGS[1:3]]
    succeeded(fimbeam(*words, "-o", tmp_path / "local"))
    succeeded(fimbeam(*words, "-o", tmp_path / "out", *flink.options))
    counts, files = built = data_set(tmp_path / "out")
    assert built == data_set(tmp_path / "local")
    assert counts["splits"]["train"]["examples"] == 40 and files["test/part-00000.jsonl"]
    assert settled(flink) == "FINISHED"


def test_a_budget_gives_the_local_bytes(flink, source, toy_tokenizer, tmp_path):
    words = [source, "--tokens=30k", "--tokenizer", toy_tokenizer, "--skip=all", *FLAGS[1:3]]
    succeeded(fimbeam(*words, "-o", tmp_path / "local"))
    succeeded(fimbeam(*words, "-o", tmp_path / "out", *flink.options))
    counts, _ = built = data_set(tmp_path / "out")
    assert built == data_set(tmp_path / "local")
    assert counts["splits"]["train"]["tokens"] == pytest.approx(30_000, rel=0.02)
    assert settled(flink) == "FINISHED"


def test_a_wrong_request_that_a_worker_finds_ends_the_job_without_retries(flink, source, tmp_path):
    packed = gzip.compress(source.read_bytes() * 20)
    (cut := tmp_path / "cut.jsonl.gz").write_bytes(packed[:-100])
    message = refusal(fimbeam(cut, "-o", tmp_path / "out", *flink.options, "--execution_retry_delay=600000"), 2)
    assert "On the worker " in message and f"{cut} is damaged" in message
    assert settled(flink) == "CANCELED"


def test_a_folder_that_the_workers_do_not_share(flink, source, tmp_path):
    (out := tmp_path / "out").mkdir()
    own_disk = f"""exec unshare --mount sh -c 'mount -t tmpfs none {out} && exec {flink.folder}/boot "$@"' sh "$@\""""
    message = refusal(fimbeam(source, "-o", out, *booted_by(flink, tmp_path, own_disk), ONCE), 2)
    assert "is not the folder that the launcher sees" in message
    assert settled(flink) == "FAILED" and not (out / "manifest.json").exists()


def test_a_worker_that_cannot_start(flink, source, tmp_path):
    message = refusal(fimbeam(source, "-o", tmp_path / "out", *booted_by(flink, tmp_path, "exit 7"), ONCE), 1)
    assert "Process died with exit code 7" in message
    assert settled(flink) == "FAILED"


def test_ctrl_c_cancels_the_job(flink, source, tmp_path):
    words = command(source, "-o", tmp_path / "out", *FLAGS, *flink.options)
    # A shell starts a background job with Ctrl-C ignored, and the launcher would inherit that.
    in_foreground = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **in_foreground) as launcher:
        until(lambda: flink.ask("overview")["jobs-running"])
        os.killpg(launcher.pid, signal.SIGINT)
        assert launcher.communicate()[1].splitlines()[-1].startswith("fimbeam: Interrupted.")
    assert launcher.returncode == 130 and settled(flink) == "CANCELED"


def test_a_lost_task_manager_costs_no_finished_task(flink, source, local, tmp_path):
    """Last, since it leaves the cluster with one."""
    words = command(source, "-o", out := tmp_path / "out", *FLAGS, *flink.options)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as launcher:
        until(lambda: len(list(out.glob(".fimbeam-work/*/done/*/[0-9a-f]*"))) > 4 or launcher.poll() is not None)
        flink.kill_task_manager()
        summary, errors = launcher.communicate()
    assert "finished tasks" in summary, errors
    assert data_set(out) == local


@pytest.fixture
def embedded(job_server_jar):
    return ["--runner=FlinkRunner", f"--flink_job_server_jar={job_server_jar}"]


def test_an_embedded_flink_gives_the_local_bytes(embedded, source, local, tmp_path):
    succeeded(fimbeam(source, "-o", tmp_path / "out", *FLAGS, *embedded))
    assert data_set(tmp_path / "out") == local


def test_a_misspelt_option_of_the_job_server(embedded, source, tmp_path):
    message = refusal(fimbeam(source, "-o", tmp_path / "out", *embedded, "--execution_retry_dealy=1"), 2)
    assert message.endswith("knows --execution_retry_dealy. Did you mean --execution_retry_delay?")


def test_a_jar_that_is_not_one(embedded, source, tmp_path):
    message = refusal(fimbeam(source, "-o", tmp_path / "out", embedded[0], f"--flink_job_server_jar={source}"), 1)
    assert "did not start" in message and "Invalid or corrupt jarfile" in message


def test_a_jar_that_cannot_be_fetched(embedded, source, tmp_path):
    jar = [f"--flink_job_server_jar=http://127.0.0.1:{free_port()}/a.jar", f"--jar_cache_dir={tmp_path}"]
    assert "Could not fetch" in refusal(fimbeam(source, "-o", tmp_path / "out", embedded[0], *jar), 1)


def test_the_job_server_ends_with_a_killed_launcher(embedded, source, tmp_path):
    words = command(source, "-o", tmp_path / "out", *embedded, f"--job_port={(port := free_port())}")
    with subprocess.Popen(words, stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(tmp_path)}) as launcher:
        until(lambda: listens(port))
        launcher.kill()
    until(lambda: not listens(port), 60)


def test_a_master_that_is_not_there(embedded, source, tmp_path):
    master = [f"--flink_master=localhost:{free_port()}", "--environment_type=LOOPBACK"]
    assert "No Flink master answers at http://localhost" in refusal(
        fimbeam(source, "-o", tmp_path, *embedded, *master), 1
    )
