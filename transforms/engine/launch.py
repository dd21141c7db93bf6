"""How a cluster's workers join a run: what they must check first, and how their failures get back to the launcher."""

import json
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any, ClassVar

import xxhash

from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.engine.pool import run_configured
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Result, Task

_REPORT = re.compile(r"fimbeam failure <([0-9a-f]+)>")
_idle: LifoQueue[Child] = LifoQueue()


@dataclass(frozen=True)
class Launch:
    """While the launcher lists it in `open`, the steps of its work folder carry it to the workers."""

    open: ClassVar[dict[str, "Launch"]] = {}

    work: str
    token: str
    """A file in the work folder that only this run writes. The next run deletes it, which stops a job left behind."""
    storage_options: dict[str, Any]
    versions: dict[str, str]

    @property
    def refusal(self) -> str:
        """The file in which a worker reports a fault that no retry can mend."""
        return f"{self.token}.refusal"

    def join(self) -> None:
        with reporting(self._refuse):
            storage.configure(self.storage_options)
            for name, wanted in self.versions.items():
                if (found := installed(name)) != wanted:
                    raise RequestError(
                        f"{name} is {found} here and {wanted} on the launcher, so the rows could differ. "
                        "Give the workers the launcher's packages, or build their image again."
                    )
            self._check_token()

    def run(self, task: Task, slices: list[Slice]) -> Result:
        """In a process of its own, since a runner puts its slots on the threads of one interpreter."""
        with reporting(self._refuse), _idle_process() as child:
            self._check_token()
            return child.call(run_configured, self.storage_options, task, self.work, slices)

    def _check_token(self) -> None:
        if not storage.is_file(self.token):
            raise RequestError(
                f"{self.work} is not the folder that the launcher sees. "
                "Write to s3://, gs://, or a folder that every machine mounts at the same path."
            )

    def _refuse(self, report: str) -> None:
        with suppress(OSError, RequestError, JobError):
            if storage.is_file(self.token):
                storage.write(self.refusal, report.encode())


@contextmanager
def reporting(refuse: Callable[[str], None] = lambda _: None) -> Iterator[None]:
    """Restates a failure so that it can be found, whole, in whatever stack trace a runner wraps around it."""
    try:
        yield
    except Exception as error:
        wrong_request = isinstance(error, RequestError)
        cause = str(error) if wrong_request or isinstance(error, JobError) else f"{type(error).__name__}: {error}"
        fields = [wrong_request, f"On the worker {socket.gethostname()}: {cause[:2000]}"]
        report = f"fimbeam failure <{json.dumps(fields).encode().hex()}>"
        if wrong_request:
            refuse(report)
        raise RuntimeError(report) from error


def reported(text: str) -> Exception | None:
    """The worker's failure that a runner's message holds, if any."""
    if not (match := _REPORT.search(text)):
        return None
    wrong_request, message = json.loads(bytes.fromhex(match[1]))
    return RequestError(message) if wrong_request else JobError(message)


@cache
def installed(name: str) -> str:
    """A package's version. fimbeam's includes a hash of its stages, since a checkout changes under one number."""
    try:
        version = metadata.version(name)
    except metadata.PackageNotFoundError:
        return "missing"
    if name != "fimbeam":
        return version
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return f"{version} (source {xxhash.xxh32_hexdigest(b''.join(map(Path.read_bytes, sources)))})"


def close_idle_processes() -> None:
    with suppress(Empty):
        while True:
            _idle.get_nowait().close()


@contextmanager
def _idle_process() -> Iterator[Child]:
    try:
        child = _idle.get_nowait()
    except Empty:
        child = Child()
    try:
        yield child
    except ChildDied as death:
        raise JobError(f"A task's process died ({death}). If memory ran out, give each slot more.") from None
    finally:
        _idle.put(child)
