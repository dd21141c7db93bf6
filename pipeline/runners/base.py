"""A runner runs one phase of the graph as a Beam job, from one ledger to the next."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import msgspec

from fimbeam.pipeline.output.bulk import Spread
from fimbeam.pipeline.plan import Plan
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.engine.ledger import Ledger
from fimbeam.transforms.engine.pool import Progress
from fimbeam.transforms.engine.task import Workers


class Runner(ABC):
    spread: Spread | None = None
    """Where it has workers on other machines: calls an importable function on each item there, without a session."""

    @abstractmethod
    def session(self, work: str, progress: Progress) -> AbstractContextManager[Workers]:
        """Holds whatever the jobs of one run share."""

    @abstractmethod
    def execute(self, name: str, workers: Any, construct: Callable[[Any], object]) -> None:
        """Has `construct` fill a new pipeline, and runs it. Raises `JobError`, or a task's `RequestError`."""

    def run(self, phase: Callable[[Any, Plan], None], plan: Plan, workers: Workers) -> None:
        """Adds what the phase saved and counted to the plan's ledger."""
        from fimbeam.transforms.engine.phase import Phase

        work = workers.work
        path = storage.join(work, "ledgers", uuid.uuid4().hex)
        self.execute(phase.__name__, workers, lambda root: phase(Phase(root, workers, plan.ledger, path), plan))
        if not storage.is_file(path):
            raise JobError(f"The workers' files did not appear in {work}. Use a folder that every machine shares.")
        saved = msgspec.msgpack.decode(storage.read(path), type=Ledger)
        plan.ledger.pages |= saved.pages
        plan.tally.add(saved.tally)
