"""JSON Lines, plain or compressed."""

import codecs
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any, BinaryIO

import msgspec
import numpy as np

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.normal import without_surrogates
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.containers import codec_of, open_container, open_stream
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source

_SAMPLED_LINES = 1000


def check(source: Source, settings: ReadSettings) -> Collection[str]:
    """Refuses a file that is in another format, or whose first rows have no usable columns."""
    complaint = ""
    seen: dict[str, Any] = {}
    with open_stream(source.location) as stream:
        for count, (_, line) in enumerate(islice(_lines(stream, source, settings.max_record_bytes), _SAMPLED_LINES)):
            if count == 0 and (cause := _other_format(line)):
                complaint = f"{cause}. Save it as JSON Lines: UTF-8, with one object on each line."
                break
            with suppress(Rejection):
                row = _parse(line, settings.max_record_bytes)
                # A writer may leave out the values that a row lacks, so each column need only be in some row.
                seen |= row
                complaints = [Columns(tuple(it), settings).complaint(it) for it in (row, seen)]
                complaint = complaints[1] if all(complaints) else ""
                if not complaint:
                    break
    if complaint:
        raise RequestError(f"{source.location} {complaint}")
    return settings.keep_columns


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    check(source, settings)
    with open_container(source.location) as file:
        if codec_of(file):
            yield replace(source, streamed=True)
            return
        if source.size <= settings.batch_bytes:
            yield source
            return
        # Counting the lines here, once, lets each piece report true line numbers.
        start, line = 0, 1
        while block := file.read(settings.batch_bytes):
            # A last byte ends a line or lies inside one that the piece finishes. NumPy counts faster than `bytes`.
            lines = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
            size = len(block) + _finish_line(file, block)
            yield replace(source, size=size, start=start, stop=start + size, line=line)
            start, line = start + size, line + lines


def read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    if settings.quarantine and source.stop is None:
        # The checksum comes last, and the rows before it may already be garbled.
        with open_stream(source.location) as stream:
            while stream.read(MIB):
                pass
    name, columns_named = source.files[0].path, lru_cache(maxsize=64)(partial(Columns, settings=settings))
    if not source.size:
        yield Reject("", name, "empty", "the shard has no bytes, as after a failed export")
    with open_stream(source.location) as stream:
        for number, line in _lines(stream, source, settings.max_record_bytes):
            try:
                row = _parse(line, settings.max_record_bytes)
            except Rejection as rejection:
                yield Reject("", name, rejection.reason, f"{name} line {number}: {rejection.detail}")
            else:
                yield columns_named(tuple(row)).document(row, source.input, f"{name} line {number}")


def _lines(stream: BinaryIO, source: Source, limit: int) -> Iterator[tuple[int, bytes]]:
    """The source's lines that are not blank, with their numbers. Of one over the limit, only enough to tell."""
    if source.start:
        stream.seek(source.start)
    position, number = source.start, source.line
    while (source.stop is None or position < source.stop) and (line := stream.readline(limit + 1)):
        position += len(line)
        if len(line) > limit:
            position += _finish_line(stream, line)
        else:
            # On any line, since files are joined with `cat`.
            line = line.removeprefix(codecs.BOM_UTF8)
        if len(line) > limit or (line and not line.isspace()):
            yield number, line
        number += 1


def _finish_line(stream: BinaryIO, read: bytes) -> int:
    """Skips the rest of the line in which `read` ends, and says how long that was."""
    skipped = 0
    while not read.endswith(b"\n") and (read := stream.readline(MIB)):
        skipped += len(read)
    return skipped


def _parse(line: bytes, limit: int) -> dict[str, Any]:
    if len(line) > limit:
        raise Rejection("too_large", f"over {limit} bytes as stored")
    try:
        row = msgspec.json.decode(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        row = _parse_loosely(line)
    if not isinstance(row, dict):
        raise Rejection("malformed_row", "not a JSON object")
    return row


def _parse_loosely(line: bytes) -> Any:
    """Python's own writer emits NaN and lone surrogates, which strict JSON forbids."""
    try:
        return json.loads(without_surrogates(json.dumps(json.loads(line.decode()), ensure_ascii=False)))
    except UnicodeDecodeError as error:
        raise Rejection("malformed_row", f"not UTF-8 at byte {error.start + 1}") from None
    except json.JSONDecodeError as error:
        raise Rejection("malformed_row", f"not JSON at column {error.pos + 1}") from None
    except (ValueError, RecursionError):
        raise Rejection("malformed_row", "nested too deeply, or a number is too long") from None


def _other_format(first_line: bytes) -> str:
    if b"\0" in first_line[:8]:
        return "is UTF-16, UTF-32 or binary"
    if first_line.strip() == b"[" or first_line.lstrip().startswith(b"[{"):
        return "is a JSON array"
    if first_line.strip() == b"{":
        return "is indented JSON"
    return "has carriage returns for line ends" if b"}\r{" in first_line else ""
