"""Parsers run in a child process, so that a crash or a hang costs one file and no more."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import Rejection

T = TypeVar("T")

_thread = threading.local()


def start_parser(module: str) -> Child:
    """Has this thread's child import the parser's module now, while the caller does something else."""
    _thread.child = child = Child(module)
    return child


def guarded(parse: Callable[..., T], calls: Sequence[tuple[Any, ...]], seconds: float) -> list[T | Rejection]:
    """For each tuple of arguments, what the importable function returns, or why its file is rejected."""
    if not calls:
        return []
    if not hasattr(_thread, "child"):
        _thread.child = Child()
    child: Child = _thread.child
    answers = child.map(parse, calls, seconds)
    for index, answer in enumerate(answers):
        if isinstance(answer, ChildDied) and not answer.timed_out:
            # It may have been killed from outside, even while idle, or harmed by an earlier file. A fresh one tells.
            child.close()
            (answers[index],) = child.map(parse, [calls[index]], seconds)
    return [_verdict(answer, seconds) for answer in answers]


def _verdict(answer: T | Exception, seconds: float) -> T | Rejection:
    if isinstance(answer, ChildDied):
        if answer.timed_out:
            return Rejection("parser_timeout", f"no result after {seconds} s")
        return Rejection("parser_crash", str(answer))
    if isinstance(answer, Rejection) or not isinstance(answer, Exception):
        return answer
    raise answer
