"""The records of a JSON file that does not have one on each line. Each comes as the text of an object.

[{"text": …}, …]                       an array; also objects or arrays that follow each other
{"data": [{"text": …}, …]}             lists under any keys, as in pandas' `table`
{"a": {"text": …}, …}                  records by key, as in pandas' `index`
{"text": {"0": …}}, {"text": […]}      columns, as pandas writes by default
{"columns": ["text"], "data": [[…]]}   pandas' `split`
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, takewhile, zip_longest

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.containers import Damage
from fimbeam.transforms.read.json_scanner import Scanner, scanning
from fimbeam.transforms.read.settings import ReadSettings

_MOST_KEYS = 1000
_SAMPLED_COLUMNS = 32
_NUMBERED = re.compile(rb'\{"\d')


def table_records(location: str, settings: ReadSettings) -> Iterator[bytes]:
    """Of a record over the limit, only enough to tell."""
    most = settings.max_record_bytes + 1
    starts, damage = _outline(location)
    columns = Columns(tuple(starts), settings)
    text = starts[columns.keys["text"][0]] if "text" in columns.keys else b""
    lists = {key for key, start in starts.items() if start.startswith(b"[{")}
    if starts.get("columns", b"").startswith(b'["') and starts.get("data", b"").startswith(b"[["):
        yield from _split(location, most)
    elif _are_columns(list(starts.values()), text):
        # Without a column of text, the rows only serve to say so.
        wanted = columns.wanted if text else list(starts)[:_SAMPLED_COLUMNS]
        yield from _zipped(location, starts, sorted(wanted), most)
    else:
        with scanning(location) as scanner:
            if lists and (not text or text.startswith(b"[{")):
                with_text = _lists_with_text(location, settings) if len(lists) > 1 else None
                yield from _listed(scanner, with_text or lists, most)
            elif not text and starts and all(start.startswith(b"{") for start in starts.values()):
                yield from _values(scanner, most)
            yield from _sequence(scanner, most)
    # It may lie in a column that was not read, or hide one.
    if damage:
        raise damage


def _outline(location: str) -> tuple[dict[str, bytes], Damage | None]:
    """If the file is one object, how each of its values starts; and the damage that ended the search, if any."""
    starts: dict[str, bytes] = {}
    try:
        with scanning(location) as scanner:
            if scanner.peek() != b"{":
                return {}, None
            for key in islice(scanner.entries(), _MOST_KEYS):
                starts[key] = scanner.start()
                scanner.value()
            more_follows = len(starts) < _MOST_KEYS and scanner.peek()
            return {} if more_follows else starts, None
    except Damage as damage:
        return starts, damage


def _are_columns(starts: list[bytes], text: bytes) -> bool:
    are_lists = all(start.startswith(b"[") for start in starts) and not text.startswith(b"[{")
    return (are_lists and bool(text)) or (bool(starts) and all(map(_NUMBERED.match, starts)))


def _sequence(scanner: Scanner, most: int) -> Iterator[bytes]:
    while sign := scanner.peek():
        if sign not in b"[{":
            raise scanner.damage()
        yield from _values(scanner, most) if sign == b"[" else [scanner.value(most)]
        scanner.take(b",")


def _values(scanner: Scanner, most: int) -> Iterator[bytes]:
    return (scanner.value(most) for _ in scanner.entries())


def _listed(scanner: Scanner, keys: set[str], most: int) -> Iterator[bytes]:
    for key in scanner.entries():
        if key in keys:
            yield from _values(scanner, most)
        else:
            scanner.value()


def _lists_with_text(location: str, settings: ReadSettings) -> set[str]:
    """The keys of the lists in which some object has a column of text. The others are metadata."""
    found: set[str] = set()
    with suppress(Damage), scanning(location) as scanner:
        for key in scanner.entries():
            if not scanner.start().startswith(b"[{"):
                scanner.value()
                continue
            for _ in scanner.entries():
                if key in found or scanner.peek() != b"{":
                    scanner.value()
                elif "text" in Columns(tuple(name for name in scanner.entries() if scanner.value()), settings).keys:
                    found.add(key)
    return found


def _split(location: str, most: int) -> Iterator[bytes]:
    with _member(location, "columns") as scanner:
        names = list(islice(_values(scanner, MIB), _MOST_KEYS))
    with _member(location, "data") as scanner:
        for _ in scanner.entries():
            values = list(islice(_values(scanner, most), len(names) + 1))
            if len(values) != len(names):
                raise Damage("a row does not have one value for each column")
            yield _record(zip(names, values, strict=True))


def _zipped(location: str, names: Iterable[str], wanted: list[str], most: int) -> Iterator[bytes]:
    """Each column that is wanted has a scanner of its own. The others are given as null."""
    row = dict.fromkeys(names, b"null")
    for cells in zip_longest(*(_cells(location, name, most) for name in wanted), fillvalue=(None, b"")):
        if len({key for key, _ in cells}) > 1:
            raise Damage("its columns do not have the same rows")
        row.update(zip(wanted, (value for _, value in cells), strict=True))
        yield _record((json.dumps(name).encode(), value) for name, value in row.items())


def _cells(location: str, name: str, most: int) -> Iterator[tuple[str, bytes]]:
    with _member(location, name) as scanner:
        yield from ((key, scanner.value(most)) for key in scanner.entries())


@contextmanager
def _member(location: str, name: str) -> Iterator[Scanner]:
    """A scanner that stands before one value of the file's object."""
    with scanning(location) as scanner:
        for _ in takewhile(name.__ne__, scanner.entries()):
            scanner.value()
        yield scanner


def _record(members: Iterable[tuple[bytes, bytes]]) -> bytes:
    return b"{%s}" % b",".join(map(b":".join, members))
