"""How a cluster's workers join a run: what they must check first, and how their failures get back to the launcher."""

import json
import re
import socket
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, LifoQueue
from typing import Any, Self

from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.versions import code_versions
from fimbeam.transforms.engine.stage import Result, Stage
from fimbeam.transforms.engine.task import Task, Workers, call_configured, join_job, run_task

_REPORT = re.compile(r"fimbeam failure <([0-9a-f]+)>")
_idle: LifoQueue[Child] = LifoQueue()


class Launch(Workers):
    def __init__(self, work: str, storage_options: dict[str, Any]) -> None:
        super().__init__(work, storage_options)
        self.versions = {name: version for name, version in code_versions().items() if name != "python"}
        self.token = storage.join(work, "launches", uuid.uuid4().hex)
        """A file that only this run writes. The next run deletes it, which stops a job that was left behind."""
        self.refusal = f"{self.token}.refusal"
        """The file in which a worker reports a fault that no retry can mend."""

    def __enter__(self) -> Self:
        storage.delete_folder(storage.join(self.work, "launches"))
        storage.write(self.token)
        return self

    def __exit__(self, *_: object) -> None:
        # With LOOPBACK, the launcher is a worker too.
        with suppress(Empty):
            while True:
                _idle.get_nowait().close()

    def run(self, stage: Stage, tasks: list[Task]) -> Iterator[Result]:
        """In a process of its own, since a runner puts its slots on the threads of one interpreter."""
        for task in tasks:
            with self.at_work(), _idle_process() as child:
                result = child.call(call_configured, self.storage_options, run_task, stage, self.work, task)
            yield result

    @contextmanager
    def at_work(self) -> Iterator[None]:
        # Not in a DoFn's `setup`: after a failure there, Flink may wait minutes for the worker and lose the cause.
        with reporting(self._refuse):
            join_job(self.storage_options)
            self._check()
            yield

    def _check(self) -> None:
        for name, wanted in self.versions.items():
            if (found := code_versions().get(name, "missing")) != wanted:
                raise RequestError(
                    f"{name} is {found} here and {wanted} on the launcher, so the rows could differ. "
                    "Give the workers the launcher's packages, or build their image again."
                )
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
