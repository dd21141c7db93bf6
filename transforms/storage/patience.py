"""Outlasts a store's passing faults. The clients retry too, but give up in seconds, and sooner with many threads."""

import random
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from fimbeam.transforms.core.errors import one_line
from fimbeam.transforms.storage.base import Entry, PassingFault, Store

T = TypeVar("T")
_OUTAGE_SECONDS = 150.0
_STRANGER_SECONDS = 3.0
"""For a store that has never answered, whose address is more likely wrong."""
_RATE_LIMIT_SECONDS = 900.0
"""Where the store says when to come back. The hub counts requests in windows of five minutes."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 8.0
_QUIET_SECONDS = 10
_TIDYING_SECONDS = 30
"""After giving up, a run only tidies. It must not wait as long again for each of those requests."""


class Patience:
    in_job = False
    """Set in a worker, whose launcher has reached every store."""

    def __init__(self) -> None:
        self._was_answered = False
        self._gave_up = self._told = -float("inf")

    def __call__(self, request: Callable[..., T], *arguments: Any) -> T:
        start = outage_start = time.monotonic()
        pause = _FIRST_PAUSE
        while True:
            try:
                result = request(*arguments)
            except FileNotFoundError:
                self._was_answered = True
                raise
            except PassingFault as fault:
                self._wait(fault, start if fault.wait else outage_start, fault.wait + pause * random.uniform(0.5, 1))
                outage_start = time.monotonic() if fault.wait else outage_start
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self._was_answered = True
                return result

    def _wait(self, fault: PassingFault, start: float, seconds: float) -> None:
        self._was_answered |= fault.was_answered
        is_known = self._was_answered or self.in_job
        limit = _RATE_LIMIT_SECONDS if fault.wait else _OUTAGE_SECONDS if is_known else _STRANGER_SECONDS
        now = time.monotonic()
        if now < self._gave_up + _TIDYING_SECONDS:
            raise fault
        if now + seconds > start + limit:
            self._gave_up = now if is_known else self._gave_up
            raise fault
        if now + seconds > start + _QUIET_SECONDS and now > self._told + _OUTAGE_SECONDS:
            self._told = now
            print(f"Waiting for the store ({one_line(fault.cause)[:200]}) ...", file=sys.stderr, flush=True)
        time.sleep(seconds)


class Patient:
    """A store whose every request is repeated for as long as `Patience` allows."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.deletions_per_request = store.deletions_per_request
        self._patiently = Patience()

    def get(self, path: str, offset: int, length: int) -> bytes:
        return self._patiently(self.store.get, path, offset, length)

    def put(self, path: str, data: bytes) -> None:
        self._patiently(self.store.put, path, data)

    def copy(self, source: str, target: str) -> None:
        self._patiently(self.store.copy, source, target)

    def delete(self, paths: list[str]) -> None:
        self._patiently(self.store.delete, paths)

    def entry(self, path: str) -> Entry:
        return self._patiently(self.store.entry, path)

    def walk(self, prefix: str, after: str = "") -> Iterator[Entry]:
        entries = self.store.walk(prefix, after)

        def following() -> Entry | None:
            nonlocal entries
            try:
                return next(entries, None)
            except PassingFault:
                entries = self.store.walk(prefix, after)
                raise

        while entry := self._patiently(following):
            after = entry.path
            yield entry

    def children(self, prefix: str) -> Iterator[str]:
        return iter(self._patiently(lambda: list(self.store.children(prefix))))
