"""Flink: embedded in the job server, or a cluster that `--flink_master` names."""

import http.client
import json
import os
import re
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import apache_beam as beam
import grpc  # type: ignore[import-untyped]
from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions

from fimbeam.pipeline.output.folder import WORK
from fimbeam.pipeline.runners.cluster import ClusterRunner, refuse_local
from fimbeam.pipeline.runners.job_server import find_java, job_server, option_names
from fimbeam.pipeline.runners.options import Options
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.engine.machine import machine_workers

_EMBEDDED = ("[auto]", "[local]")
# Flink keeps giving work to a lost task manager for up to 50 seconds, so the retries have to outlast that.
_RETRIES = {"number_of_execution_retries": "5", "execution_retry_delay": "15000"}
# Or a Python process would be closed whenever it is idle, and the next one would load everything again.
_KEEP_WORKERS = {"environment_cache_millis": 60_000}
_ENVIRONMENTS = ("DOCKER", "EXTERNAL", "PROCESS", "LOOPBACK")


class FlinkRunner(ClusterRunner):
    service = "Flink"

    def __init__(self, options: Options, inputs: Sequence[str], output: str) -> None:
        super().__init__(options, [*inputs, output])
        given = options.given
        master = given.get("flink_master", _EMBEDDED[0]).strip().rstrip("/")
        self._master = "" if master in _EMBEDDED else master if re.match("https?://", master) else f"http://{master}"
        environment = _environment(given, embedded=not self._master)
        if environment == "DOCKER":
            remedy = "Use s3:// or gs://, or another --environment_type."
            refuse_local([*inputs, output], "Flink's DOCKER workers mount no folder, and so", remedy)
        jar = given.get("flink_job_server_jar")
        if jar and not storage.is_remote(jar) and not os.path.isfile(jar):
            raise RequestError(f"--flink_job_server_jar names {jar}, which is not a file.")
        self._settings = {
            "job_server_java_launcher": find_java(given),
            "flink_master": self._master or "[local]",
            "environment_type": environment,
            **_staging(given, environment, output),
        }
        if environment == "DOCKER" and "sdk_container_image" in given:
            self._settings["environment_config"] = given["sdk_container_image"]
        self._defaults = self._cluster_defaults() if self._master else _embedded_defaults()
        self._endpoint = ""

    @contextmanager
    def connected(self) -> Iterator[None]:
        if self._endpoint:
            yield
            return
        with job_server(self._defaults | self.options.given | self._settings) as endpoint:
            self.options.refuse_unknown(option_names(endpoint))
            self._endpoint = endpoint
            try:
                yield
            finally:
                self._endpoint = ""

    def pipeline(self, job_name: str, settings: dict[str, Any]) -> Any:
        everything = self._defaults | _RETRIES | _KEEP_WORKERS | self.options.unknown | settings | self._settings
        everything |= {"runner": "PortableRunner", "job_endpoint": self._endpoint}
        return beam.Pipeline(options=PipelineOptions([], **everything))

    def needs_wheel(self) -> bool:
        return "artifacts_dir" in self._settings

    def cancel(self, job_name: str, result: Any) -> None:
        with suppress(grpc.RpcError):
            # A job that is on its way would start after we had left, so it has to arrive first.
            while self._master and not self._listed(job_name):
                if beam.runners.PipelineState.is_terminal(result.state):
                    break
                time.sleep(0.2)
            # This only stops the job server from waiting. An embedded Flink ends with that server.
            result.cancel()
        for job in self._listed(job_name) if self._master else ():
            if job["state"] not in ("FINISHED", "FAILED", "CANCELED"):
                self._ask(f"jobs/{job['jid']}?mode=cancel", "PATCH")

    def _listed(self, job_name: str) -> list[Any]:
        return [job for job in self._ask("jobs/overview")["jobs"] if job["name"] == job_name]

    def _cluster_defaults(self) -> dict[str, Any]:
        overview = self._ask("overview")
        version = ".".join(overview["flink-version"].split(".")[:2])
        given, free, managers = self.options.given, overview["slots-available"], overview["taskmanagers"]
        if version not in FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS and "flink_job_server_jar" not in given:
            supported = ", ".join(FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS)
            raise RequestError(f"{self._master} runs Flink {version}, and this Beam works with {supported}.")
        # A job can restart after the loss of a task manager only if that many slots are spare.
        spare = overview["slots-total"] // managers if managers > 1 else 0
        if free <= spare and "parallelism" not in given:
            raise JobError(
                f"The Flink cluster at {self._master} has {free} free slots, and none to spare. Start a task manager, "
                "wait for its other jobs or cancel them, or set --parallelism."
            )
        return {"flink_version": version, "parallelism": free - spare}

    def _ask(self, path: str, method: str = "GET") -> Any:
        try:
            with urllib.request.urlopen(
                urllib.request.Request(f"{self._master}/{path}", method=method), timeout=20
            ) as r:
                return json.load(r)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise JobError(
                f"No Flink master answers at {self._master} ({getattr(error, 'reason', error)}). "
                "--flink_master takes the host and port of Flink's web page, such as localhost:8081."
            ) from None


def _staging(given: dict[str, Any], environment: str, output: str) -> dict[str, str]:
    """Where the task managers find fimbeam's wheel, which they read by its path. Empty if they have their own copy."""
    names_image = given.keys() & {"sdk_container_image", "environment_config", "environment_options"}
    if environment == "LOOPBACK" or (environment == "DOCKER" and names_image):
        return {}
    if "artifacts_dir" in given or not storage.is_remote(output):
        return {"artifacts_dir": given.get("artifacts_dir") or storage.join(output, WORK, "artifacts")}
    if environment == "DOCKER":
        raise RequestError(
            "The task managers need fimbeam's code. Name an image that holds it with --sdk_container_image, "
            "or a folder that every machine shares with --artifacts_dir."
        )
    return {}


def _embedded_defaults() -> dict[str, Any]:
    # Its network buffers, whose need grows with the square of the parallelism, serve no more.
    return {"flink_version": "2.0", "parallelism": min(machine_workers(), 8)}


def _environment(given: dict[str, Any], embedded: bool) -> str:
    environment: str = given.get("environment_type", "LOOPBACK" if embedded else "").upper()
    if environment not in _ENVIRONMENTS:
        raise RequestError(
            "Say how the task managers start Python, with --environment_type: DOCKER (a container), EXTERNAL (a worker "
            "pool beside each one), PROCESS (a boot command), or LOOPBACK (if they run on this machine)."
        )
    if environment in ("EXTERNAL", "PROCESS") and not given.keys() & {"environment_config", "environment_options"}:
        example = "localhost:50000" if environment == "EXTERNAL" else """'{"command": "/opt/apache/beam/boot"}'"""
        raise RequestError(f"--environment_type {environment} needs --environment_config, such as {example}.")
    return environment
