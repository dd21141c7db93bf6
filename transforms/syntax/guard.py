"""Parsers run in a child process, so that a crash or a hang costs one file and no more."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.core.shortage import out_of_memory

T = TypeVar("T")

_PARSER_BYTES = 64 * MIB
_TREE_BYTES = 600
"""For each byte of source: more than the densest code takes."""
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
    verdicts: list[T | Rejection] = []
    for call, answer in zip(calls, child.answers(parse, calls, seconds), strict=True):
        crashed = isinstance(answer, ChildDied) and not answer.timed_out
        last = _again(child, parse, call, seconds) if crashed else answer
        verdicts.append(_verdict(last, seconds))
    return verdicts


def _again(child: Child, parse: Callable[..., T], call: tuple[Any, ...], seconds: float) -> T | Exception:
    """The child may have been killed from outside, harmed by an earlier file, or short of memory.

    The file is to blame only if it kills a fresh one too, and children that do not parse it live, before and after.
    """
    _check_machine(child, parse, call)
    (answer,) = child.map(parse, [call], seconds)
    if isinstance(answer, ChildDied):
        _check_machine(child, parse, call)
    return answer


def _check_machine(child: Child, parse: Callable[..., Any], call: tuple[Any, ...]) -> None:
    source_bytes = sum(len(argument) for argument in call if isinstance(argument, bytes))
    try:
        child.call(_take_memory, _PARSER_BYTES + _TREE_BYTES * source_bytes, parse)
    except ChildDied as death:
        raise out_of_memory(f"The parser's process cannot run ({death}), most likely for lack of memory.") from None


def _take_memory(size: int, parse: Callable[..., Any]) -> None:
    """As much as a parse could. The parser comes along so that its module is imported too."""
    _ = b"x" * size


def _verdict(answer: T | Exception, seconds: float) -> T | Rejection:
    if isinstance(answer, ChildDied):
        if answer.timed_out:
            return Rejection("parser_timeout", f"no result after {seconds} s")
        return Rejection("parser_crash", str(answer))
    if isinstance(answer, Rejection) or not isinstance(answer, Exception):
        return answer
    raise answer
