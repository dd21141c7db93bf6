"""Keeps two runs out of one output folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fimbeam.transforms.core import storage
from fimbeam.transforms.core.errors import RequestError


@contextmanager
def locked(folder: str, work: str) -> Iterator[None]:
    if storage.is_remote(folder):
        yield
        return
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
        raise RequestError(f"Another run is writing {folder}. Wait for it, or choose another folder.") from None
    try:
        yield
    finally:
        if not existed:
            with suppress(OSError):
                os.rmdir(folder)
        os.close(descriptor)
