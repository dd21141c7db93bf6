"""A runner runs one phase of the graph as a Beam job, from one ledger to the next."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.engine.ledger import Ledger, read_ledger
from fimbeam.transforms.engine.pool import Progress


class Runner(ABC):
    has_workers = False
    """On other machines."""

    @abstractmethod
    def session(self, work: str, progress: Progress) -> AbstractContextManager[object]:
        """Holds whatever the jobs of one run share."""

    @abstractmethod
    def execute(self, name: str, work: str, construct: Callable[[Any], object]) -> None:
        """Has `construct` fill a new pipeline, and runs it. Raises `JobError`, or a task's `RequestError`."""

    def spread(self, function: Callable[[Any], None], items: Sequence[Any]) -> None:
        """Calls an importable function on each item, on the workers. It needs no session."""
        for item in items:
            function(item)

    def run(self, name: str, work: str, pages: list[str], phase: Callable[[Any], Any]) -> Ledger:
        from fimbeam.transforms.engine.transform import Record, Replay

        path = storage.join(work, "ledgers", uuid.uuid4().hex)
        self.execute(name, work, lambda pipeline: phase(pipeline | Replay(work, pages)) | Record(work, path))
        if not storage.is_file(path):
            raise JobError(f"The workers' files did not appear in {work}. Use a folder that every machine shares.")
        return read_ledger(path)
