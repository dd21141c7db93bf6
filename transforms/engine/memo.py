"""Answers that are costly to find, by a hash of the question and its subject, in a SQLite file on this machine.

Every process may read and write it at once, and a kill loses only the last answers. It never changes a result, so a
fault in it counts as an answer that is not known.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import xxhash

from fimbeam.transforms.core.versions import code_versions
from fimbeam.transforms.engine.tally import Tally

T = TypeVar("T")
FILES = tuple(f"fimbeam-cache.sqlite{suffix}" for suffix in ("", "-wal", "-shm", "-journal"))
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS answers (key BLOB UNIQUE NOT NULL, day INTEGER NOT NULL, answer BLOB NOT NULL)
"""
_WAIT_SECONDS = 60
_KEYS_AT_ONCE = 500
_CHECK_BYTES = 8
_DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Memo:
    folder: str = ""
    """Without one, nothing is kept from one call to the next."""
    lasts: bool = False
    """Whether later builds read it too."""

    @property
    def file(self) -> str:
        return os.path.join(self.folder, FILES[0])

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        """Makes the file if it is missing or damaged. While one process holds it, the others open and close it fast."""
        os.makedirs(self.folder, exist_ok=True)
        try:
            self._create()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            for name in FILES:
                with suppress(FileNotFoundError):
                    os.remove(os.path.join(self.folder, name))
            self._create()
        with self._connected() as database:
            database.execute("SELECT 1 FROM answers LIMIT 0")
            yield database

    def answers(
        self,
        question: object,
        subjects: Iterable[Any],
        find: Callable[[list[int]], Iterable[T]],
        kind: Any,
        tally: Tally,
        holds: Callable[[T], bool] = lambda _: True,
    ) -> list[T]:
        """One for each subject. `find` is given the places of those that are new, and only of the first of its copies.

        The question's `repr` and the subject are all that decides an answer. One that `holds` is kept.
        """
        keys = keys_of(question, subjects)
        known = {key: msgspec.msgpack.decode(data, type=kind) for key, data in self.recall(keys, tally).items()}
        places: dict[bytes, int] = {}
        for place, key in enumerate(keys):
            if key not in known:
                places.setdefault(key, place)
        found = dict(zip(places, find(list(places.values())), strict=True))
        self.keep({key: msgspec.msgpack.encode(answer) for key, answer in found.items() if holds(answer)}, tally)
        return list(map((known | found).__getitem__, keys))

    def recall(self, keys: Sequence[bytes], tally: Tally) -> dict[bytes, bytes]:
        rows: list[tuple[bytes, int, bytes]] = []
        if self.folder and keys:
            with _forgiven(tally), self._connected() as database:
                for start in range(0, len(keys), _KEYS_AT_ONCE):
                    some = keys[start : start + _KEYS_AT_ONCE]
                    marks = ",".join("?" * len(some))
                    rows += database.execute(f"SELECT key, day, answer FROM answers WHERE key IN ({marks})", some)
                today = _today()
                if stale := [(today, key) for key, day, _ in rows if day != today]:
                    database.executemany("UPDATE answers SET day = ? WHERE key = ?", stale)
        known = {key: data[_CHECK_BYTES:] for key, _, data in rows if _is_sound(key, data)}
        tally.count("memo", "asked", amount=len(keys))
        tally.count("memo", "known", amount=sum(map(known.__contains__, keys)))
        return known

    def keep(self, answers: Mapping[bytes, bytes], tally: Tally) -> None:
        if self.folder and answers:
            rows = [(key, _today(), _checked(key, answer)) for key, answer in answers.items()]
            with _forgiven(tally), self._connected() as database:
                database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def count(self) -> int:
        with self.opened() as database:
            return int(database.execute("SELECT count(*) FROM answers").fetchone()[0])

    def prune(self, days: int) -> int:
        """Forgets what no build has used in so many days, today being the first, and says how much that was."""
        with self.opened() as database:
            removed = database.execute("DELETE FROM answers WHERE day <= ?", [_today() - days]).rowcount
            database.commit()
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        return removed

    def _create(self) -> None:
        # SQLite does not wait for another process that turns on the same log.
        for attempts_left in reversed(range(10)):
            try:
                with self._connected() as database:
                    database.executescript(_SCHEMA)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                    raise
                time.sleep(0.1)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.file, _WAIT_SECONDS, isolation_level="IMMEDIATE")) as database, database:
            database.execute(f"PRAGMA synchronous = {'NORMAL' if self.lasts else 'OFF'}")
            yield database


def keys_of(question: object, subjects: Iterable[Any]) -> list[bytes]:
    """Other code or other libraries may answer otherwise, so they ask under other keys."""
    seed = xxhash.xxh3_64_intdigest(ascii((question, code_versions())).encode())
    return [xxhash.xxh3_128_digest(msgspec.msgpack.encode(subject), seed) for subject in subjects]


@contextmanager
def _forgiven(tally: Tally) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        tally.sample("memo faults", [str(error)])


def _checked(key: bytes, answer: bytes) -> bytes:
    """SQLite does not notice a value that the disk has garbled."""
    return xxhash.xxh3_64_digest(key + answer) + answer


def _is_sound(key: object, data: object) -> bool:
    return isinstance(key, bytes) and isinstance(data, bytes) and data == _checked(key, data[_CHECK_BYTES:])


def _today() -> int:
    return int(time.time()) // _DAY_SECONDS
