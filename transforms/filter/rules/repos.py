"""Lists of repositories, which may hold millions of names. Workers get the names' hashes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Self

import msgspec
import numpy as np

from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.filter.rules.settings import SelectSettings

KEYS = ("repos", "exclude_repos")
_HOST = re.compile(r"\A(?:[a-z+]+://[^/]+/|[\w.-]+@[\w.-]+:|(?:github\.com|gitlab\.com|bitbucket\.org)/)")
_WILDCARD = re.compile(r"[*?[]")
_TABLE_MARK = re.compile(r"""[,;\t"'\0]""")


@dataclass(frozen=True)
class _RepoList:
    """An entry is a place in the setting. One that names a file stands for all of the file's lines."""

    hashes: bytes
    """Sorted."""
    entries: bytes
    """One for each hash."""
    globs: list[tuple[str, int]]

    @classmethod
    def of(cls, setting: Sequence[str]) -> Self:
        hashes, entries, globs = [], [], []
        for entry, value in enumerate(setting):
            for name in map(_normal, _lines_of(value[1:]) if value.startswith("@") else [value]):
                hashes.append(hash64(name))
                entries.append(entry)
                # An opt-out list may hold any number of `owner/*`, so those are looked up like names.
                if _WILDCARD.search(name.removesuffix("/*")):
                    globs.append((name, entry))
        table = np.array([hashes, entries], "<u8")
        table = table[:, table[0].argsort(kind="stable")]
        return cls(table[0].tobytes(), table[1].tobytes(), globs)

    def naming(self, repo: str) -> set[int]:
        hashes, entries = np.frombuffer(self.hashes, "<u8"), np.frombuffer(self.entries, "<u8")
        parts = _normal(repo).split("/")
        # Its owner and any repo that it is nested in come first, and then itself.
        names = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        found = {entry for glob, entry in self.globs if any(fnmatchcase(name, glob) for name in names)}
        for name in (*names, *(f"{outer}/*" for outer in names[:-1])):
            sought = np.uint64(hash64(name))
            found.update(entries[hashes.searchsorted(sought) : hashes.searchsorted(sought, "right")].tolist())
        return found


def compile_repos(settings: SelectSettings) -> bytes:
    """What workers need of `select.repos` and `select.exclude_repos`. Empty if neither is set."""
    if not settings.repos and not settings.exclude_repos:
        return b""
    return msgspec.msgpack.encode({key: _RepoList.of(getattr(settings, key)) for key in KEYS})


@lru_cache(maxsize=4096)
def entries_naming(repo: str, key: str, compiled: Blob) -> set[int]:
    """The places in that setting which name the repo."""
    return _load(compiled)[key].naming(repo) if repo else set()


@lru_cache(maxsize=1)
def _load(compiled: Blob) -> dict[str, _RepoList]:
    return msgspec.msgpack.decode(compiled.read(), type=dict[str, _RepoList])


def _lines_of(path: str) -> Iterator[str]:
    try:
        text = normal_text(storage.read(path).decode())
    except OSError as error:
        raise RequestError(f"Cannot read the list of repositories {path}: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise RequestError(f"The list of repositories {path} is not UTF-8. Save it as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), 1):
        # Lists that were joined with `cat` have a byte-order mark on any line.
        name = line.lstrip("\ufeff").partition("#")[0].strip()
        if mark := _TABLE_MARK.search(name):
            raise RequestError(
                f"Line {number} of {path} holds {mark[0]!r}. "
                "Save the list of repositories as UTF-8 text, with one name on each line and nothing else."
            )
        if name:
            yield name


def _normal(name: str) -> str:
    """`https://github.com/Shop/API.git` is `shop/api`."""
    return _HOST.sub("", name.strip().lower()).strip("/").removesuffix(".git")
