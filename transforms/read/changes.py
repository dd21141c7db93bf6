"""An input must stay as it was listed. Pieces of two versions of a shard would lose rows without a sign."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError, one_line
from fimbeam.transforms.read.containers import Damage
from fimbeam.transforms.read.source import File

_ADVICE = "Run the same command again when the input is in place, and nothing writes to it."


def changed(location: str, how: str = "changed") -> JobError:
    return JobError(f"{one_line(location)} {how} during the build. {_ADVICE}")


@contextmanager
def unchanged(file: File) -> Iterator[None]:
    """Surrounds the reading of a file. A change explains whatever else went wrong, so it is told first."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise changed(os.fsdecode(file.location), "vanished") from None
    except (Damage, RequestError, OSError):
        _check(file)
        raise
    _check(file)


def _check(file: File) -> None:
    location = os.fsdecode(file.location)
    try:
        entry = storage.entry(location)
    except (FileNotFoundError, NotADirectoryError):
        raise changed(location, "vanished") from None
    if (entry.size, entry.stamp) != (file.size, file.stamp):
        raise changed(location) from None
