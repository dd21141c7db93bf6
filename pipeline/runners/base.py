"""A runner runs one phase of the graph as a Beam job, from one ledger to the next."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from fimbeam.transforms.core import storage
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.work.ledger import Ledger, read_ledger
from fimbeam.transforms.work.pool import Progress


class Runner(ABC):
    @abstractmethod
    def session(self, work: str, progress: Progress) -> AbstractContextManager[object]:
        """Holds whatever the jobs of one run share."""

    @abstractmethod
    def execute(self, name: str, work: str, construct: Callable[[Any], object]) -> None:
        """Has `construct` fill a new pipeline, and runs it. Raises `JobError`, or a task's `RequestError`."""

    def run(self, name: str, work: str, pages: list[str], phase: Callable[[Any], Any]) -> Ledger:
        from fimbeam.transforms.work.transform import Record, Replay

        path = storage.join(work, "ledgers", uuid.uuid4().hex)
        self.execute(name, work, lambda pipeline: phase(pipeline | Replay(pages)) | Record(work, path))
        if not storage.is_file(path):
            raise JobError(f"The workers' files did not appear in {work}. Use a folder that every machine shares.")
        return read_ledger(path)
