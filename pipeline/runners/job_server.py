"""Beam's job server for Flink: a Java process beside the launcher, which translates jobs and submits them."""

import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import grpc  # type: ignore[import-untyped]
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_job_api_pb2, beam_job_api_pb2_grpc
from apache_beam.runners.portability.flink_runner import FlinkJarJobServer

from fimbeam.pipeline.runners.cluster import root_cause
from fimbeam.transforms.core.errors import JobError, RequestError

# The server ends when its input closes, which the kernel does however the launcher ends.
_TIED_TO_INPUT = 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@"'
_STOP_SECONDS = 10


def find_java(settings: dict[str, Any]) -> str:
    named, home = settings.get("job_server_java_launcher"), os.environ.get("JAVA_HOME")
    java = shutil.which(named) if named else (home and shutil.which(f"{home}/bin/java")) or shutil.which("java")
    if not java:
        raise RequestError(
            f"Flink needs Java, and {f'{named} is not a program' if named else 'there is none on the PATH'}. "
            "Install Java 17, or set JAVA_HOME."
        )
    return java


@contextmanager
def job_server(settings: dict[str, Any]) -> Iterator[str]:
    """Gives the server's address. Beam's own launcher would hide why it failed, and let Ctrl-C reach it first."""
    with tempfile.TemporaryDirectory(prefix="fimbeam-") as folder, _reserved_port() as port:
        command, endpoint = _command({"artifacts_dir": folder, "job_port": port, **settings})
        process = subprocess.Popen(
            ["/bin/sh", "-c", _TIED_TO_INPUT, "sh", *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
            # Unless it stages to Google's store, the server has no reason to ask a metadata address for credentials.
            env={"NO_GCE_CHECK": str(not settings.get("artifacts_dir", "").startswith("gs://")).lower(), **os.environ},
        )
        last_lines: deque[str] = deque(maxlen=200)
        (reader := threading.Thread(target=_relay, args=(process.stdout, last_lines), daemon=True)).start()
        try:
            if not _comes_up(process, int(endpoint.rpartition(":")[2])):
                reader.join()
                raise JobError(f"Beam's job server for Flink did not start: {root_cause(''.join(last_lines))}")
            yield endpoint
        finally:
            _stop(process)


def option_names(endpoint: str) -> list[str]:
    """The options that a job server takes, some of which Python does not know."""
    with grpc.insecure_channel(endpoint, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = beam_job_api_pb2_grpc.JobServiceStub(channel)
        described = stub.DescribePipelineOptions(beam_job_api_pb2.DescribePipelineOptionsRequest())
    return [option.name for option in described.options]


@contextmanager
def _reserved_port() -> Iterator[int]:
    """Beam's choice would lie free while Java starts, and the server's other services could be given it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("localhost", 0))
        port = holder.getsockname()[1]
        # Linux lets a server that names the port share it with a socket that never listens.
        if sys.platform != "linux":
            holder.close()
        yield port


def _command(settings: dict[str, Any]) -> tuple[list[Any], str]:
    try:
        command, endpoint = FlinkJarJobServer(PipelineOptions([], **settings)).subprocess_cmd_and_endpoint()
    except (RuntimeError, OSError) as error:
        raise JobError(
            f"Could not fetch Beam's job server for Flink: {root_cause(str(error))}\n"
            "Name a copy with --flink_job_server_jar. In fimbeam's folder, `make flink-tools` builds one."
        ) from error
    return command, endpoint


def _comes_up(process: "subprocess.Popen[str]", port: int) -> bool:
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("localhost", port)):
            return True
        time.sleep(0.2)
    return False


def _relay(output: Any, last_lines: deque[str]) -> None:
    with output:
        for line in output:
            last_lines.append(line)
            logging.getLogger("fimbeam.flink").info("%s", line.rstrip())


def _stop(process: Any) -> None:
    process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_STOP_SECONDS)
    process.kill()
    process.wait()
