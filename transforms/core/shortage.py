"""Memory or disk space that ran out. That is no fault of a request or of a file, whichever error reports it."""

import errno
import os
import resource
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fimbeam.transforms.core.errors import JobError, Rejection, RequestError

# Native libraries and the loader give only words, and no error number.
_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "No usable temporary directory")
_NO_MEMORY = (
    os.strerror(errno.ENOMEM),
    "failed to map segment from shared object",
    "cannot map zero-fill pages",
    "can't start new thread",
    "Failed to launch worker thread",
    "not enough memory",
    "std::bad_alloc",
)


class Shortage(JobError):
    """The message says what to do about it."""


@contextmanager
def shortages() -> Iterator[None]:
    """Raises `Shortage` in the place of any error that one caused."""
    try:
        yield
    except Exception as error:
        if (found := _shortage_behind(error)) and found is not error:
            raise found from error
        raise


def _shortage_behind(error: BaseException | None) -> Shortage | None:
    if error is None or isinstance(error, Shortage):
        return error
    # Ours hide their causes from the user, and their words may quote the user's code.
    is_ours = isinstance(error, RequestError | JobError | Rejection)
    context = error.__context__ if is_ours or not error.__suppress_context__ else None
    if (found := _shortage_behind(error.__cause__ or context)) or is_ours:
        return found
    if _lacks_memory(error):
        return out_of_memory("Memory ran out.")
    if any(words in str(error) for words in _NO_SPACE):
        return Shortage(f"No space is left on a disk. Make room where the output goes, or in {_temporary_folder()}.")
    return None


def out_of_memory(sign: str) -> Shortage:
    return Shortage(f"{sign} Give fimbeam more memory. A build needs less with fewer --workers.")


def _lacks_memory(error: BaseException) -> bool:
    if isinstance(error, SystemError):
        # An extension module that fails to allocate may forget to say why.
        return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY
    return isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY)


def _temporary_folder() -> str:
    with suppress(OSError):
        folder = tempfile.gettempdir()
        free = shutil.disk_usage(folder).free
        return f"the temporary folder {folder}, which has {free / 1e6:,.1f} MB free and which TMPDIR can move"
    return "the temporary folder that TMPDIR names"
