"""One machine: Beam's batch engine in this process, and the tasks in a pool of worker processes."""

from collections.abc import Callable, Mapping
from typing import Any

from fimbeam.pipeline.runners.base import Runner
from fimbeam.transforms.engine.pool import Pool, Progress


class LocalRunner(Runner):
    def __init__(self, workers: int, options: Mapping[str, Any]) -> None:
        self.workers = workers
        self.options = options

    def session(self, work: str, progress: Progress) -> Pool:
        return Pool(work, self.workers, progress, self.options)

    def execute(self, name: str, workers: Pool, construct: Callable[[Any], object]) -> None:
        from fimbeam.pipeline.runners.direct import direct_pipeline

        pipeline = direct_pipeline()
        construct(pipeline)
        try:
            pipeline.run().wait_until_finish()
        except BaseException:
            if workers.failure:
                raise workers.failure from None
            raise
        workers.finish_checks()
