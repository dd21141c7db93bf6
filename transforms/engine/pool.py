"""The local run's worker processes.

Beam's own multi-process mode takes seconds to start, deals work out before it knows who is free, listens on every
network interface and hangs when a worker dies. So a local run keeps Beam in one process and runs its tasks here.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue
from typing import Any, ClassVar, Self

from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Result, Task, run_task

Progress = Callable[[str, int, int], None]
"""Takes a step's name, and its bytes done and in all."""
_SMALL_STEP = 8 * MIB
_WORKER_MEMORY = 1024 * MIB


class Pool:
    """While it is open, the tasks of its work folder run in it. With one worker they run in this process.

    With 0 workers it takes as many as the machine suits, and none for as long as every step is small.
    """

    open: ClassVar[dict[str, "Pool"]] = {}

    def __init__(self, work: str, workers: int, progress: Progress, options: Mapping[str, Any]) -> None:
        self.work = work
        self.workers = workers or machine_workers()
        self._small = 0 if workers else _SMALL_STEP
        self.failure: BaseException | None = None
        """What a task raised. Beam passes on only a copy, of another type and with its own words added."""
        self._progress = progress
        self._options = dict(options)
        self._children: list[Child] = []
        self._idle: SimpleQueue[Child] = SimpleQueue()

    def __enter__(self) -> Self:
        Pool.open[self.work] = self
        return self

    def __exit__(self, *_: object) -> None:
        del Pool.open[self.work]
        for child in self._children:
            child.close()

    def run(self, step: str, task: Task, groups: list[list[Slice]]) -> Iterator[Result]:
        done, size = 0, sum(map(_size, groups))
        self._progress(step, done, size)
        # The largest go first, so that the workers finish together.
        try:
            for group, result in self._results(task, sorted(groups, key=_size, reverse=True)):
                done += _size(group)
                self._progress(step, done, size)
                yield result
        except (Exception, KeyboardInterrupt) as error:
            self.failure = error
            raise

    def _results(self, task: Task, groups: list[list[Slice]]) -> Iterator[tuple[list[Slice], Result]]:
        small = len(groups) == 1 or sum(map(_size, groups)) < self._small
        if self.workers == 1 or (small and not self._children):
            yield from ((group, run_task(task, self.work, group)) for group in groups)
            return
        while len(self._children) < min(self.workers, len(groups)):
            self._children.append(Child())
            self._idle.put(self._children[-1])
        with ThreadPoolExecutor(self.workers) as threads:
            try:
                futures = {threads.submit(self._call, task, group): group for group in groups}
                yield from ((futures[future], future.result()) for future in as_completed(futures))
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for child in self._children:
                    child.kill()
                raise

    def _call(self, task: Task, group: list[Slice]) -> Result:
        child = self._idle.get()
        try:
            return child.call(run_configured, self._options, task, self.work, group)
        except ChildDied as death:
            raise JobError(
                f"A worker process died ({death}). If memory ran out, lower --workers. "
                "Run the same command again to resume."
            ) from None
        finally:
            self._idle.put(child)


def run_configured(options: Mapping[str, Any], task: Task, work: str, group: list[Slice]) -> Result:
    storage.configure(options)
    return run_task(task, work, group)


def machine_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(cores, memory // _WORKER_MEMORY))


def _size(group: list[Slice]) -> int:
    return sum(piece.size for piece in group)
