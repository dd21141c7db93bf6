"""Keeps two runs out of one output folder."""

import fcntl
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError

LEASES = ".fimbeam-lease"
RENEW_SECONDS = 3.0
EXPIRY_SECONDS = 20.0
Confirm = Callable[[], None]
"""Raises `JobError` if the folder is no longer this run's."""


def locked(folder: str) -> AbstractContextManager[Confirm]:
    return _leased(folder) if storage.is_remote(folder) else _flocked(folder)


def _busy(folder: str) -> RequestError:
    return RequestError(f"Another run is writing {folder}. Wait for it, or choose another folder.")


@contextmanager
def _flocked(folder: str) -> Iterator[Confirm]:
    existed = os.path.isdir(folder)
    try:
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise RequestError(f"Cannot use {folder} as the output folder: {error.strerror}.") from None
    try:
        # The kernel lets go however the process ends.
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise _busy(folder) from None
    try:
        yield lambda: None
    finally:
        if not existed:
            with suppress(OSError):
                os.rmdir(folder)
        os.close(descriptor)


@contextmanager
def _leased(folder: str) -> Iterator[Confirm]:
    """Each run keeps rewriting a file of its own, and only then looks for others. No two clocks are compared."""
    leases = storage.join(folder, LEASES)
    ours = storage.join(leases, uuid.uuid4().hex)
    stop, lost = threading.Event(), threading.Event()

    def confirm() -> None:
        if lost.is_set() or not storage.is_file(ours) or not _outlast_others(leases, ours):
            raise JobError(f"This run fell silent for too long, and another took over {folder}.")

    storage.write(ours, uuid.uuid4().bytes)
    (renewer := threading.Thread(target=_renew, args=(ours, stop, lost), daemon=True)).start()
    try:
        if not _outlast_others(leases, ours):
            raise _busy(folder)
        yield confirm
    finally:
        stop.set()
        renewer.join(EXPIRY_SECONDS)
        with suppress(RequestError, JobError):
            storage.delete([ours])


def _renew(ours: str, stop: threading.Event, lost: threading.Event) -> None:
    while not stop.wait(RENEW_SECONDS):
        with suppress(RequestError, JobError):
            if not storage.is_file(ours):
                lost.set()
                return
            storage.write(ours, uuid.uuid4().bytes)


def _outlast_others(leases: str, ours: str) -> bool:
    """False as soon as another lease is renewed. Those that stay silent until they expire are removed."""
    deadline = time.monotonic() + EXPIRY_SECONDS
    first = others = {entry for entry in storage.walk(leases) if entry.path != ours}
    while others and time.monotonic() < deadline:
        time.sleep(RENEW_SECONDS / 3)
        others = {entry for entry in storage.walk(leases) if entry.path != ours}
        if not others <= first:
            return False
    storage.delete(entry.path for entry in others)
    return True
