"""The local run's worker processes.

Beam's own multi-process mode takes seconds to start, deals work out before it knows who is free, listens on every
network interface and hangs when a worker dies. So a local run keeps Beam in one process and runs its tasks here.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import cached_property
from queue import SimpleQueue
from typing import Any, Self

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine.machine import machine_workers
from fimbeam.transforms.engine.stage import Result, Stage
from fimbeam.transforms.engine.task import T, Task, Workers, call_configured, run_task

Progress = Callable[[str, int, int], None]
"""Takes a stage's activity, and its bytes done and in all."""
_SMALL_STAGE = 8 * MIB
_SIZE_CLASSES = 8


class Pool(Workers):
    """With one worker, the tasks run in this process.

    With 0 workers it takes as many as the machine suits, and none for as long as every stage is small.
    """

    schedules = True

    def __init__(self, work: str, workers: int, progress: Progress, options: Mapping[str, Any]) -> None:
        super().__init__(work, options)
        self.workers = workers or machine_workers()
        self._small = 0 if workers else _SMALL_STAGE
        self.failure: BaseException | None = None
        """What a task raised. Beam passes on only a copy, of another type and with its own words added."""
        self._progress = progress
        self._children: list[Child] = []
        self._idle: SimpleQueue[Child] = SimpleQueue()
        self._threads = ThreadPoolExecutor(self.workers)
        self._begun: dict[tuple[object, ...], Future[Result]] = {}
        self._checks: list[Future[Result]] = []

    @cached_property
    def _handle(self) -> Any:
        from apache_beam.utils.shared import Shared

        handle = Shared()
        handle.acquire(lambda: self)
        return handle

    def __reduce__(self) -> tuple[Any, ...]:
        # Beam pickles each DoFn even in its own process, and every copy must come back as this pool.
        return _shared_pool, (self._handle,)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        for child in self._children:
            child.close()

    def adopt(self, child: Child, job_bytes: int) -> None:
        if self._starts_early(job_bytes):
            self._add(child)
        else:
            child.close()

    def begin(self, stage: Stage, tasks: list[Task], job_bytes: int) -> None:
        if self._starts_early(job_bytes):
            self._start(1 + job_bytes // _SMALL_STAGE, stage)
            self._begun = {(stage.activity, *task): self._submit(stage, task) for task in tasks}

    def run(self, stage: Stage, tasks: list[Task]) -> Iterator[Result]:
        if self._children and not stage.gives:
            # It is a check that no other stage waits for, so it can use the workers that they leave idle.
            self._checks += [self._submit(stage, task) for task in tasks]
            return
        done, size = 0, sum(map(_size, tasks))
        self._progress(stage.activity, done, size)
        try:
            for task, result in self._results(stage, in_order(tasks)):
                done += _size(task)
                self._progress(stage.activity, done, size)
                yield result
        except (Exception, KeyboardInterrupt) as error:
            self.failure = error
            raise

    def finish_checks(self) -> None:
        """Raises what a check in the background raised."""
        for check in self._checks:
            check.result()

    def _results(self, stage: Stage, tasks: list[Task]) -> Iterator[tuple[Task, Result]]:
        small = len(tasks) == 1 or sum(map(_size, tasks)) < self._small
        if self.workers == 1 or (small and not self._children):
            yield from ((task, run_task(stage, self.work, task)) for task in tasks)
            return
        self._start(len(tasks), stage)
        try:
            futures = {self._submit(stage, task): task for task in tasks}
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BaseException:
            self._stop()
            raise

    def _submit(self, stage: Stage, task: Task) -> Future[Result]:
        begun = self._begun.pop((stage.activity, *task), None)
        return begun or self._threads.submit(self.call, run_task, stage, self.work, task)

    def _start(self, tasks: int, stage: Stage) -> None:
        while len(self._children) < min(self.workers, tasks):
            self._add(Child(type(stage).__module__))

    def _add(self, child: Child) -> None:
        self._children.append(child)
        self._idle.put(child)

    def _starts_early(self, job_bytes: int) -> bool:
        return self.workers > 1 and job_bytes >= _SMALL_STAGE

    def _stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.kill()
        self._threads.shutdown()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        if not self._children:
            return function(*arguments)
        child = self._idle.get()
        try:
            result: T = child.call(call_configured, self.storage_options, function, *arguments)
            return result
        except ChildDied as death:
            raise JobError(
                f"A worker process died ({death}). If memory ran out, lower --workers. "
                "Run the same command again to resume."
            ) from None
        finally:
            self._idle.put(child)


def in_order(tasks: list[Task]) -> list[Task]:
    """The largest go first, so that the workers finish together.

    Only roughly, since copies of a batch have the same size, and one that comes later finds its texts in the memo.
    """
    step = max(map(_size, tasks)) // _SIZE_CLASSES + 1
    return sorted(tasks, key=lambda task: (-(_size(task) // step), task[0].key))


def _shared_pool(handle: Any) -> Any:
    return handle.acquire(lambda: None)


def _size(task: Task) -> int:
    return sum(message.size for message in task)
