"""Where a build keeps what it learns about each text: in the user's cache, or else for this build alone."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine import Memo, Tally


def check_cache(cache: str, output: str, on_cluster: bool) -> None:
    if storage.is_remote(cache):
        raise RequestError(f"--cache takes a folder on this machine's disk, and {cache} is in a store.")
    if on_cluster:
        raise RequestError("--cache is a folder on this machine, which a cluster's workers cannot use. Leave it out.")
    if storage.join(os.path.realpath(cache), "").startswith(storage.join(os.path.realpath(output), "")):
        raise RequestError(f"The cache {cache} lies in the output folder, which gets published. Put it elsewhere.")
    if os.path.exists(cache) and not os.path.isdir(cache):
        raise RequestError(f"The cache {cache} is a file. Name a folder.")


@contextmanager
def open_memo(cache: str, work: str, on_cluster: bool) -> Iterator[Memo]:
    """Without a cache, it still spares the parser the copies of a text."""
    with ExitStack() as held:
        if on_cluster:
            yield Memo()
            return
        if not cache and storage.is_remote(work):
            work = held.enter_context(tempfile.TemporaryDirectory(prefix="fimbeam-"))
        memo = Memo(cache or work, lasts=bool(cache))
        try:
            held.enter_context(memo.opened())
        except (OSError, sqlite3.Error) as error:
            if cache:
                raise unusable(cache, error) from None
            memo = Memo()
        yield memo


def unusable(cache: str, error: Exception) -> RequestError:
    cause = getattr(error, "strerror", None) or error
    return RequestError(f"Cannot use {cache} as the cache: {cause}. Name a folder on a local disk that you may write.")


def cache_warning(cache: str, tally: Tally) -> str:
    if not (cache and (faults := tally.samples.get("memo faults"))):
        return ""
    return f"The cache failed ({faults[0]}), which cost only time. If that happens again, delete {cache}."
