"""What Flink and Dataflow share: staging, waiting for a job, and saying in a line why it failed."""

import logging
import re
import tempfile
import threading
import uuid
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any

import apache_beam as beam

from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.options import Options
from fimbeam.pipeline.runners.staging import build_wheel
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.engine.launch import Launch, reported, reporting
from fimbeam.transforms.engine.pool import Progress
from fimbeam.transforms.engine.task import call_configured
from fimbeam.transforms.git.address import is_url

_log = logging.getLogger("fimbeam")
_PHASES = {
    "list_files": "Listing",
    "curate": "Curating",
    "choose": "Choosing",
    "measure": "Counting tokens",
    "take": "Choosing",
    "encode": "Encoding",
}
_POLL_SECONDS = 2
_NO_REASON = ", Error:\nNone"
"""How Beam's message ends when Dataflow has given none."""


class ClusterRunner(Runner):
    service: str

    def __init__(self, options: Options, locations: Sequence[str]) -> None:
        self.options = options
        self.spread = self._spread
        self._locations = locations
        self._progress: Progress = lambda *_: None

    @abstractmethod
    def pipeline(self, job_name: str, settings: dict[str, Any]) -> Any:
        """An empty pipeline with these options, and the runner's own defaults."""

    @abstractmethod
    def needs_wheel(self) -> bool: ...

    def cancel(self, job_name: str, result: Any) -> None:
        result.cancel()

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Holds whatever takes the jobs."""
        yield

    @contextmanager
    def session(self, work: str, progress: Progress) -> Iterator[Launch]:
        self._progress = progress
        progress(f"Starting {self.service}", 0, 0)
        with self.connected(), Launch(work, self.options.for_storage) as launch:
            yield launch

    def execute(self, name: str, workers: Launch, construct: Callable[[Any], object]) -> None:
        self._progress(f"{_PHASES.get(name, 'Working')} on {self.service}", 0, 0)
        self._submit(name, construct, workers.refusal)

    def _spread(self, function: Callable[[Any], None], items: Sequence[Any]) -> None:
        self._progress(f"Tidying on {self.service}", 0, 0)
        tidy = beam.Map(_call_on_worker, function, self.options.for_storage)
        with self.connected():
            self._submit("tidy", lambda pipeline: pipeline | beam.Create(items) | "Tidy" >> tidy, "")

    def _submit(self, name: str, construct: Callable[[Any], object], refusal: str) -> None:
        given = self.options.given
        # A job of a run that was killed may still hold its name.
        job_name = f"{given.get('job_name', 'fimbeam')}-{name.replace('_', '-')}-{uuid.uuid4().hex[:8]}"
        settings = {"save_main_session": False, "pipeline_type_check": False, **given, "job_name": job_name}
        settings["experiments"] = [*given.get("experiments", ()), "disable_logging_submission_environment"]
        with tempfile.TemporaryDirectory(prefix="fimbeam-") as folder:
            if self.needs_wheel():
                settings["extra_packages"] = [*given.get("extra_packages", ()), build_wheel(folder, self._locations)]
            try:
                pipeline = self.pipeline(job_name, settings)
                construct(pipeline)
                self._wait(job_name, pipeline.run(), refusal)
                return
            except (RequestError, JobError):
                raise
            except Exception as error:
                _log.info("The runner's failure:", exc_info=True)
                failure = str(error) or repr(error)
        # With no cause attached, or another machine's lack of memory or space would be taken for this one's.
        raise self._explain(job_name, failure)

    def _explain(self, job_name: str, text: str) -> Exception:
        if "No module named 'fimbeam" in text:
            return RequestError(
                f"The workers on {self.service} do not have fimbeam. Install it there, or build their image from "
                "fimbeam's Dockerfile."
            )
        return reported(text) or JobError(
            f"The {self.service} job {job_name} failed: {root_cause(text.removesuffix(_NO_REASON))}\n"
            "FIMBEAM_LOG=info shows the logs. Run the same command again to resume."
        )

    def _wait(self, job_name: str, result: Any, refusal: str) -> None:
        finished: Future[str] = Future()
        try:
            threading.Thread(target=_await, args=(result, finished), daemon=True).start()
            while not wait([finished], _POLL_SECONDS).done:
                if refusal and storage.is_file(refusal) and (error := reported(storage.read(refusal).decode())):
                    raise error
            if (state := finished.result()) != beam.runners.PipelineState.DONE:
                raise RuntimeError(f"it ended in the state {state}")
        except BaseException:
            try:
                self.cancel(job_name, result)
            except Exception:
                _log.info("Could not cancel %s.", job_name, exc_info=True)
                if not finished.done():
                    self._progress(f"Cancel {job_name} by hand: {self.service} did not answer", 0, 0)
            raise


def refuse_local(locations: Sequence[str], workers: str, remedy: str) -> None:
    for location in locations:
        if location.lower().startswith("file:") or not (storage.is_remote(location) or is_url(location)):
            raise RequestError(f"{workers} cannot see {location}, which is on this machine. {remedy}")


def _call_on_worker(item: Any, function: Callable[[Any], None], storage_options: dict[str, Any]) -> None:
    with reporting():
        call_configured(storage_options, function, item)


def _await(result: Any, finished: "Future[str]") -> None:
    try:
        finished.set_result(result.wait_until_finish())
    except Exception as error:
        finished.set_exception(error)


def root_cause(text: str) -> str:
    """The line that names the innermost error of a Java or Python stack trace."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line[0].isspace()] or [text.strip()]
    causes = [line for line in lines if re.search(r"(Error|Exception): ", line)] or lines
    return re.split(r"(?:[a-z]\w*\.)+\w+(?:Error|Exception): ", causes[-1])[-1][:500]
