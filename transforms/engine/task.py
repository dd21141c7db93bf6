"""A task is a stage's work on one key. It commits its result, so that a retry or a rerun finds it done.

A commit is named by the stage's settings and the content of its inputs, so old work can never be taken for new.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import msgspec
import xxhash

from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child
from fimbeam.transforms.engine.channel import Message
from fimbeam.transforms.engine.stage import Inputs, Output, Result, Stage
from fimbeam.transforms.storage.patience import Patience

T = TypeVar("T")
Task = list[Message]


def run_task(stage: Stage, work: str, task: Task) -> Result:
    """The committed result, which is computed now unless it is already there."""
    inputs = Inputs(stage.takes, task)
    name = xxhash.xxh3_128_hexdigest(ascii((stage, inputs)).encode())
    commit = storage.join(work, "done", name[:2], name)
    if storage.is_file(commit):
        result = msgspec.msgpack.decode(storage.read(commit), type=Result)
        result.tally.seconds, result.tally.reused_tasks = {}, 1
        return result
    output = Output(work, name)
    with output.tally.timing(stage.activity):
        stage(inputs, output)
        result = output.finish()
    storage.write(commit, msgspec.msgpack.encode(result))
    return result


def call_configured(storage_options: Mapping[str, Any], function: Callable[..., T], *arguments: Any) -> T:
    join_job(storage_options)
    return function(*arguments)


def join_job(storage_options: Mapping[str, Any]) -> None:
    """Makes this process a worker."""
    storage.configure(storage_options)
    Patience.in_job = True


class Workers:
    """Where a job's tasks run. It is pickled with each `DoFn`, and this kind runs them in the `DoFn`'s process."""

    schedules = False
    """Whether it wants all of a bundle's tasks at once."""

    def __init__(self, work: str, storage_options: Mapping[str, Any] | None = None) -> None:
        self.work = work
        self.storage_options = dict(storage_options or {})

    def adopt(self, child: Child, job_bytes: int) -> None:
        """For the launcher: takes a process that has started already, or ends it."""
        child.close()

    def begin(self, stage: Stage, tasks: list[Task], job_bytes: int) -> None:
        """For the launcher: may start on tasks of a job of at least that size, before `run` asks for them."""

    def run(self, stage: Stage, tasks: list[Task]) -> Iterator[Result]:
        return (call_configured(self.storage_options, run_task, stage, self.work, task) for task in tasks)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """For the launcher: calls an importable function, in a process that has run tasks if it has one at hand."""
        return function(*arguments)

    def at_work(self) -> AbstractContextManager[None]:
        """Surrounds all that a worker does in the work folder."""
        return nullcontext()
