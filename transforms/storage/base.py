"""What every object store offers. Each path is a whole URL."""

import errno
import io
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from fimbeam.transforms.core.errors import JobError, RequestError

CONNECTIONS = 64
_LEAST_READ, _MOST_READ = 64 << 10, 16 << 20


class Entry(NamedTuple):
    path: str
    size: int
    stamp: str
    """Changes when the content does."""


class Access(NamedTuple):
    """How a bucket is read."""

    anonymous: bool = False
    requester_pays: bool = False
    project: str = ""


class PassingFault(JobError):
    def __init__(self, path: str, cause: object, was_answered: bool = False, wait: float = 0) -> None:
        super().__init__(path, str(cause))
        self.cause = str(cause)
        self.was_answered = was_answered
        self.wait = wait
        """The seconds after which the store has asked to be tried again."""

    def __str__(self) -> str:
        return (
            f"The store failed on {self.args[0]} ({self.cause}). Mend that, and run the same command again to resume."
        )


class Store(Protocol):
    """Raises `FileNotFoundError` for a missing object, and otherwise `RequestError` or `JobError`."""

    deletions_per_request: int

    def get(self, path: str, offset: int, length: int) -> bytes: ...
    def put(self, path: str, data: bytes) -> None: ...
    def copy(self, source: str, target: str) -> None: ...
    def delete(self, paths: list[str]) -> None: ...
    def entry(self, path: str) -> Entry: ...
    def walk(self, prefix: str, after: str = "") -> Iterator[Entry]: ...
    def children(self, prefix: str) -> Iterator[str]: ...


def split(path: str) -> tuple[str, str]:
    """The bucket and the key."""
    bucket, _, key = path.partition("://")[2].partition("/")
    return bucket, key


def bucket_of(path: str) -> str:
    """With its scheme."""
    return "/".join(path.split("/")[:3])


def is_passing(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def http_error(path: str, status: int, cause: str, bucket_is_missing: bool) -> Exception:
    if bucket_is_missing:
        return RequestError(f"The bucket of {path} does not exist. Check its name, or create it.")
    if status == 404:
        return FileNotFoundError(errno.ENOENT, "No such object", path)
    if status in (400, 401, 403):
        # Not PermissionError, for which a reader would reject one file after another once the credentials expire.
        return RequestError(
            f"The store refused {path} ({cause}). Check the credentials, and what they may do. "
            "An input's bucket may need read.anonymous or read.requester_pays."
        )
    fault = PassingFault(path, cause, was_answered=True)
    return fault if is_passing(status) else JobError(str(fault))


class Reader(io.RawIOBase):
    """Reads an object by ranges, which grow for as long as it is read in order."""

    def __init__(self, store: Store, path: str) -> None:
        self._store, self._path = store, path
        self._size: int | None = None
        self._position = self._start = 0
        self._fetched = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            self._size = self._store.entry(self._path).size
        position = offset + (0, self._position, self._size or 0)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._size is not None and self._position >= self._size:
            return 0
        if not 0 <= self._position - self._start < len(self._fetched):
            self._fetch(len(buffer))
        data = memoryview(self._fetched)[self._position - self._start :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch(self, wanted: int) -> None:
        in_order = self._position == self._start + len(self._fetched)
        length = max(wanted, _LEAST_READ, min(4 * len(self._fetched), _MOST_READ) if in_order else 0)
        self._start, self._fetched = self._position, self._store.get(self._path, self._position, length)
        if 0 < len(self._fetched) < length:
            self._size = self._start + len(self._fetched)
