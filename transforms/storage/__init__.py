"""Files on a local disk, in S3, in Google Cloud Storage or on the Hugging Face hub, through their makers' clients.

Beam's file systems take seconds to import, make a new client for every call and fetch 16 MB for every small read.
"""

import glob
import hashlib
import io
import os
import re
import shutil
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.storage.base import CONNECTIONS, Access, Reader, Store, bucket_of, split
from fimbeam.transforms.storage.base import Entry as Entry
from fimbeam.transforms.storage.hub import SCHEME, Address, Hub, is_on_hub
from fimbeam.transforms.storage.patience import Patient

T = TypeVar("T")
READS_AT_ONCE = 16
"""From a store, by one task."""

_EXTRAS = {"s3": "aws", "gs": "gcp"}
ACCESS = "access"
"""Among the options, the buckets that are not read in the usual way. Options that lack it leave them as they are."""
_BUCKET = re.compile(r"[^\W_]([\w.-]*[^\W_])?", re.ASCII)
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_options: dict[str, Any] = {}
_access: dict[str, Access] = {}
_stores: dict[tuple[str, Access], Store] = {}
_connecting = threading.Lock()


def configure(options: Mapping[str, Any]) -> None:
    """Gives this process the Beam options that stores read, such as `s3_endpoint_url`."""
    of_beam = {name: value for name, value in options.items() if name != ACCESS}
    with _connecting:
        if of_beam != _options:
            _stores.clear()
            _options.clear()
            _options.update(of_beam)
        if options.get(ACCESS, _access) != _access:
            _access.clear()
            _access.update(options[ACCESS])


def beam_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a pipeline's options that `configure` takes."""
    return {name: value for name, value in given.items() if value and name.startswith(("s3_", "aws_"))}


def pinned(paths: Iterable[str]) -> list[str]:
    """Those on a hub get the commit that their revision stands for now, which is the same for a whole data set."""
    commit = cache(lambda repo, revision: cast(Hub, _store(SCHEME)).commit(Address(repo, revision, "")))

    def pin(address: Address) -> str:
        return str(address._replace(revision=commit(address.repo, address.revision)))

    return [pin(Address.of(path)) if is_on_hub(path) else path for path in paths]


def is_remote(path: str) -> bool:
    return _SCHEME.match(path) is not None


def absolute(path: str) -> str:
    return path.rstrip("/") if is_remote(path) else os.path.abspath(path)


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def open_file(path: str) -> BinaryIO:
    """The file's bytes as stored, seekable. A missing object shows at the first read."""
    return io.BufferedReader(Reader(_store(path), path), 8192) if is_remote(path) else open(path, "rb")


def read(path: str, offset: int = 0, length: int = -1) -> bytes:
    """From a store, this is one request for just these bytes."""
    if is_remote(path):
        return _store(path).get(path, offset, length) if length else b""
    with open(path, "rb") as file:
        file.seek(offset)
        return file.read(length)


def sha256(path: str) -> str:
    with open_file(path) as file:
        return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()


PARTIAL = re.compile(r"/\.[0-9a-f]{32}\.partial\Z")
"""Matches the path of a file that `write` has not finished."""


def write(path: str, *chunks: Any) -> None:
    """Writes the buffers as one file, which appears whole or not at all."""
    if is_remote(path):
        _store(path).put(path, b"".join(chunks))
        return
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with unfinished.open("wb") as file:
            file.writelines(chunks)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def is_file(path: str) -> bool:
    if not is_remote(path):
        return os.path.isfile(path)
    with suppress(FileNotFoundError):
        store = _store(path)
        return bool(split(path)[1] and store.entry(path))
    return False


def move(pairs: Iterable[tuple[str, str]]) -> None:
    """Moves each source to its target, unless it is gone. A store copies them all, and then deletes them."""
    pairs = list(pairs)
    _concurrently(_move_or_copy, pairs)
    delete(source for source, _ in pairs if is_remote(source))


def delete(paths: Iterable[str]) -> None:
    """Deletes those of the files that exist."""
    for bucket, group in groupby(paths, lambda path: bucket_of(path) if is_remote(path) else ""):
        if bucket:
            store = _store(bucket)
            _concurrently(store.delete, _batches(group, store.deletions_per_request))
        else:
            for path in group:
                with suppress(FileNotFoundError):
                    os.remove(path)


def delete_folder(folder: str) -> None:
    if is_remote(folder):
        delete(entry.path for entry in walk(folder))
    elif os.path.isdir(folder) and not os.path.islink(folder):
        # Freeing gigabytes keeps a core busy, so each subfolder gets a thread.
        remove = partial(shutil.rmtree, ignore_errors=True)
        _concurrently(remove, glob.glob(f"{glob.escape(folder)}/*"))
        remove(folder)


def walk(folder: str) -> Iterator[Entry]:
    """Every file below the folder, in no set order. Links to folders are not followed."""
    if is_remote(folder):
        yield from _store(folder).walk(join(folder, ""))
    else:
        for parent, _, names in os.walk(folder):
            yield from (_local_entry(os.path.join(parent, name), follow=False) for name in names)


def children(folder: str) -> list[str]:
    """The sorted names directly in the folder. Those of folders end in a slash."""
    if is_remote(folder):
        prefix = join(folder, "")
        return sorted({key.removeprefix(split(prefix)[1]) for key in _store(folder).children(prefix)} - {""})
    with suppress(FileNotFoundError), os.scandir(folder) as found:
        return sorted(item.name + "/" * item.is_dir(follow_symlinks=False) for item in found)
    return []


def entry(path: str) -> Entry:
    return _store(path).entry(path) if is_remote(path) else _local_entry(path, follow=True)


def _local_entry(path: str, follow: bool) -> Entry:
    status = os.stat(path, follow_symlinks=follow)
    return Entry(path, status.st_size, f"{status.st_mtime_ns}:{status.st_ctime_ns}")


def _move_or_copy(pair: tuple[str, str]) -> None:
    source, target = pair
    with suppress(FileNotFoundError):
        if is_remote(source):
            _store(source).copy(source, target)
        else:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(source, target)


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def _concurrently(function: Callable[[T], None], items: Iterable[T]) -> None:
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        for batch in _batches(items, 4 * CONNECTIONS):
            list(threads.map(function, batch))


def _store(path: str) -> Store:
    scheme = path.partition("://")[0]
    if not is_on_hub(path) and (scheme not in _EXTRAS or not _BUCKET.fullmatch(split(path)[0])):
        raise RequestError(
            f"fimbeam cannot use {path}. It takes local paths, s3://BUCKET/..., gs://BUCKET/... and hf://datasets/..."
        )
    with _connecting:
        key = scheme, _access.get(bucket_of(path), Access())
        if key not in _stores:
            _stores[key] = _connect(*key)
        return _stores[key]


def _connect(scheme: str, access: Access) -> Store:
    if scheme not in _EXTRAS:
        return Hub()
    try:
        if scheme == "s3":
            from fimbeam.transforms.storage.s3 import S3

            return Patient(S3(_options, access))
        from fimbeam.transforms.storage.gcs import Gcs

        return Patient(Gcs(access))
    except ImportError:
        extra = _EXTRAS[scheme]
        raise RequestError(
            f'{scheme}:// needs the {extra} extra. In fimbeam\'s folder, run: pip install ".[{extra}]"'
        ) from None
