"""The start of the job server and the cancellation of a job, with stand-ins for Java and for Flink's master."""

import sys
from types import SimpleNamespace

import pytest

from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.pipeline.runners.flink import FlinkRunner
from fimbeam.pipeline.runners.job_server import job_server

JAVA = """
import signal, socket, sys

address = "127.0.0.1", int(sys.argv[sys.argv.index("--job-port") + 1])
try:
    socket.socket().bind(address)
except OSError:
    with socket.create_server(address):
        signal.pause()
sys.exit("The port lay free.")
"""
OVERVIEW = {"flink-version": "2.0.2", "taskmanagers": 1, "slots-total": 1, "slots-available": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can hold a port for another process")
def test_the_job_servers_port_is_kept_for_it_while_it_starts(tmp_path):
    (java := tmp_path / "java").write_text(f"#!{sys.executable}{JAVA}")
    java.chmod(0o755)
    with job_server({"job_server_java_launcher": str(java), "flink_job_server_jar": str(java)}) as address:
        assert address.startswith("localhost:")


@pytest.mark.parametrize(("state", "cancelled"), [("RUNNING", ["jobs/7?mode=cancel"]), ("FAILED", [])])
def test_a_job_on_its_way_is_cancelled_when_it_arrives_unless_it_failed(monkeypatch, state, cancelled):
    other = {"name": "other", "jid": "6", "state": "RUNNING"}
    listings, patched = [[other]] * 3, []

    def ask(_, path, method="GET"):
        if method == "PATCH":
            return patched.append(path)
        if path == "overview":
            return OVERVIEW
        return {"jobs": listings.pop() if listings else [other, {"name": "ours", "jid": "7", "state": "INITIALIZING"}]}

    monkeypatch.setattr(FlinkRunner, "_ask", ask)
    options = "--runner=Flink --flink_master=localhost:1 --environment_type=LOOPBACK --job_server_java_launcher=/bin/sh"
    runner = choose_runner(options.split(), 0, ["/in"], "/out")
    runner.cancel("ours", SimpleNamespace(state=state, cancel=lambda: None))
    assert patched == cancelled
