"""Google Cloud Dataflow."""

import os
import re
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from fimbeam.pipeline.output.folder import WORK
from fimbeam.pipeline.runners.cluster import ClusterRunner, refuse_local
from fimbeam.pipeline.runners.options import Options
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError

_FORMS = {
    "project": (r"([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]", "a project's id, and not its name or number"),
    "region": (r"[a-z]+(-[a-z]+)+[0-9]+", "a region, such as us-central1, and not a zone"),
    "temp_location": (r"gs://[a-z0-9][a-z0-9._-]+[a-z0-9](/.*)?", "a gs:// folder outside the output"),
    "staging_location": (r"gs://[a-z0-9][a-z0-9._-]+[a-z0-9](/.*)?", "a gs:// folder outside the output"),
    "job_name": (r"[a-z][a-z0-9-]{0,39}", "up to 40 lower-case letters, digits and hyphens, the first a letter"),
}
# A task holds up to a shard in memory, so each core runs one at a time, with 4 GB.
_THREADS = {"number_of_worker_harness_threads": 1}
_MACHINE = "n2-standard-8"
_HINTS = ["cpu_count=8", "min_ram=32GB"]


class DataflowRunner(ClusterRunner):
    service = "Dataflow"

    def __init__(self, options: Options, inputs: Sequence[str], output: str) -> None:
        super().__init__(options, [*inputs, output, "gs://"])
        refuse_local([*inputs, output], "Dataflow's workers", "Use a gs:// location.")
        self._machines = _machines(options.given)
        self._places = _places(options.given, output)
        try:
            from google.cloud import dataflow  # noqa: F401
        except ImportError:
            raise RequestError(
                'Dataflow needs the gcp extra. In fimbeam\'s folder, run: pip install ".[gcp]"'
            ) from None
        for name in ("temp_location", "staging_location"):
            # Missing credentials or a missing bucket show now, and not minutes into a job.
            next(storage.walk(self._places[name]), None)

    def pipeline(self, job_name: str, settings: dict[str, Any]) -> Any:
        everything = _THREADS | settings | self._machines | self._places | {"runner": "DataflowRunner"}
        try:
            return beam.Pipeline(options=PipelineOptions([], **everything))
        except ValueError as error:
            raise RequestError(" ".join(str(error).split())) from None

    def needs_wheel(self) -> bool:
        return "sdk_container_image" not in self.options.given


def _machines(given: dict[str, Any]) -> dict[str, Any]:
    """Dataflow Prime chooses its own, by hints."""
    switches = ",".join([*given.get("dataflow_service_options", ()), *given.get("experiments", ())]).split(",")
    if not {"enable_prime", "enable_prime=true"} & {switch.strip().lower() for switch in switches}:
        return {"machine_type": given.get("machine_type", _MACHINE)}
    if "machine_type" in given:
        raise RequestError("Dataflow Prime takes no --machine_type. Use --resource_hints, such as min_ram=32GB.")
    return {"resource_hints": given.get("resource_hints", _HINTS)}


def _places(given: dict[str, Any], output: str) -> dict[str, str]:
    from_environment = {
        "project": os.environ.get("GOOGLE_CLOUD_PROJECT"),
        "region": os.environ.get("CLOUDSDK_COMPUTE_REGION"),
    }
    places = from_environment | {name: given[name] for name in _FORMS if name in given}
    # Among the work files, it is cleared with them.
    in_work = storage.join(output, WORK, "dataflow") if output.startswith("gs://") else None
    places.setdefault("temp_location", places.get("staging_location", in_work))
    places.setdefault("staging_location", places["temp_location"])
    for name, value in places.items():
        pattern, form = _FORMS[name]
        if not value:
            raise RequestError(f"Dataflow needs --{name}: {form}.")
        in_output = value != in_work and storage.join(value, "").startswith(storage.join(output, ""))
        if in_output or not re.fullmatch(pattern, value):
            raise RequestError(f"--{name} takes {form}. It cannot be {value}.")
    return {name: storage.join(v, "") if "://" in v else v for name, v in places.items() if v and name != "job_name"}
