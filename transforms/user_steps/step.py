"""Checks a user's step before the job, and runs it on a batch."""

import inspect
import os
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from fimbeam.transforms.core.document import Document, joined_name
from fimbeam.transforms.core.errors import JobError, RequestError, one_line
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.user_steps.code import Code, code_in_file, code_in_module
from fimbeam.transforms.user_steps.results import accepted
from fimbeam.transforms.user_steps.settings import StepSettings

_building = threading.Lock()


@dataclass(frozen=True)
class UserStep:
    name: str
    """Such as `rules.py:confidential`."""
    sha256: str
    options: dict[str, Any] = field(hash=False)
    code: Code = field(repr=False, hash=False)

    def target(self) -> Any:
        return getattr(self.code.load(), self.name.rpartition(":")[2])


def checked_step(settings: StepSettings) -> UserStep:
    """Reads its code and imports it. A class is not built yet, since that may load a model."""
    name = f"{os.path.basename(settings.place)}:{settings.name}"
    try:
        code = code_in_file(settings.place) if settings.is_file else code_in_module(settings.place)
    except OSError as error:
        raise RequestError(
            f"Cannot read {error.filename or settings.place}, for the step {name}: {error.strerror}."
        ) from None
    except Exception as error:
        raise RequestError(f"The step {name} cannot be loaded: {type(error).__name__}: {error}") from None
    step = UserStep(name, code.sha256, settings.options, code)
    with _blamed(step, "cannot be loaded", RequestError):
        target = getattr(code.load(), settings.name, None)
    if not callable(target):
        raise RequestError(
            f"{settings.place} has no function or class named {settings.name}. Correct the step's `use`."
        )
    is_class = inspect.isclass(target)
    if is_class and not {"__call__", "batch"} & set(dir(target)):
        raise RequestError(f"The step {name} needs a method __call__(self, document) or batch(self, documents).")
    try:
        inspect.signature(target).bind(*([] if is_class else [Document]), **settings.options)
    except TypeError as error:
        takes = "its options" if is_class else "a document, and then its options,"
        raise RequestError(f"The step {name} must take {takes} by name: {error}.") from None
    return step


def run_user_step(batch: Batch, step: UserStep) -> Batch:
    documents = batch.documents
    if not documents:
        return batch
    with _building:
        function = _built(step)
    if hasattr(function, "batch"):
        with _blamed(step, f"failed on {len(documents):,} files from {_named(documents[0])} on"):
            results = list(function.batch(list(documents)))
            if len(results) != len(documents):
                raise ValueError(f"it gave {len(results):,} results, and must give one for each file, in order")
    else:
        results = [_call(step, document, function) for document in documents]
    pairs = zip(documents, results, strict=True)
    return batch.holding(_call(step, document, partial(accepted, result)) for document, result in pairs)


@lru_cache(maxsize=32)
def _built(step: UserStep) -> Any:
    """Once in each process."""
    with _blamed(step, "could not start"):
        target = step.target()
        return target(**step.options) if inspect.isclass(target) else partial(target, **step.options)


def _call(step: UserStep, document: Document, function: Callable[[Document], Any]) -> Any:
    with _blamed(step, f"failed on {_named(document)}"):
        return function(document)


@contextmanager
def _blamed(step: UserStep, what: str, kind: type[Exception] = JobError) -> Iterator[None]:
    """Restates an error with the step, and the last line of the user's own that led to it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        sources = dict(step.code.files.values())
        message = f"The step {step.name} {what}: {type(error).__name__}: {str(error)[:500]}"
        if frames := [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in sources]:
            path, number = frames[-1].filename, frames[-1].lineno or 1
            line = b"".join(sources[path].splitlines()[number - 1 : number]).decode(errors="replace")
            message += f"\n  {path}, line {number}: {line.strip()[:200]}"
        raise kind(message) from error


def _named(document: Document) -> str:
    return one_line(joined_name(document.repo, document.path)) or "a file with no name"
