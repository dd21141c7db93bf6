"""Shards of JSON, plain or compressed. Those with a record on each line can be cut into pieces."""

import codecs
import json
import re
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
from fimbeam.transforms.read.json_scanner import is_utf8
from fimbeam.transforms.read.json_tables import table_records
from fimbeam.transforms.read.partitions import partition_of
from fimbeam.transforms.read.repository_rows import as_file, files_column, without_files
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source

_SAMPLED_RECORDS = 1000
_ARRAY = re.compile(r"\s*\[\s*\{")
_NAMED_JSON = re.compile(r"\.json(\.\w+)?\Z", re.IGNORECASE)


def check(source: Source, settings: ReadSettings) -> Collection[str]:
    """Refuses a file whose first rows have no usable columns."""
    complaint, partition = "", partition_of(source.files[0])
    seen: dict[str, Any] = {}
    for _, record in islice(records(source, settings), _SAMPLED_RECORDS):
        with suppress(Rejection):
            row = _parse(record, settings.max_record_bytes)
            if files := files_column(row, settings):
                row = as_file(row, files, next((file for file in row[files] if isinstance(file, dict)), {}))
            # A writer may leave out the values that a row lacks, so each column need only be in some row.
            seen |= row
            complaints = [Columns(tuple(it), settings, partition).complaint(it) for it in (row, seen)]
            complaint = complaints[1] if all(complaints) else ""
            if not complaint:
                break
    if complaint:
        raise RequestError(f"{source.location} {complaint}")
    return settings.keep_columns


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    check(source, settings)
    with open_container(source.location) as file:
        if codec_of(file) or not has_lines(source, settings):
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
    shard = source.files[0]
    columns_named = lru_cache(maxsize=64)(partial(Columns, settings=settings, partition=partition_of(shard)))

    def documents(row: dict[str, Any], place: str) -> Iterator[Document | Reject]:
        columns = columns_named(tuple(row))
        if "text" in columns.keys or not (files := files_column(row, settings)):
            yield columns.document(row, source.input, place)
            return
        if not row[files]:
            yield without_files(columns.repo_of(row), place)
        for number, file in enumerate(row[files], 1):
            flat = as_file(row, files, file if isinstance(file, dict) else {})
            yield columns_named(tuple(flat)).document(flat, source.input, f"{place} file {number}")

    if not source.size:
        yield Reject("", shard.path, "empty", "the shard has no bytes, as after a failed export")
    for place, record in records(source, settings):
        try:
            row = _parse(record, settings.max_record_bytes)
        except Rejection as rejection:
            yield Reject("", shard.path, rejection.reason, f"{shard.path} {place}: {rejection.detail}")
        else:
            yield from documents(row, f"{shard.path} {place}")


def records(source: Source, settings: ReadSettings) -> Iterator[tuple[str, bytes]]:
    """Each one's place and text."""
    if source.start or has_lines(source, settings):
        with open_stream(source.location) as stream:
            yield from ((f"line {at}", line) for at, line in _lines(stream, source, settings.max_record_bytes))
        return
    size = 0
    for number, record in enumerate(table_records(source.location, settings), 1):
        yield f"record {number}", record
        size += len(record)
        if source.stop is not None and size >= source.stop:
            break


def has_lines(source: Source, settings: ReadSettings) -> bool:
    """Whether it is JSON Lines, sound or not, and no other form of JSON."""
    with open_stream(source.location) as stream:
        lines = _lines(stream, replace(source, start=0, stop=None), settings.max_record_bytes)
        first, *more = [line for _, line in islice(lines, 2)] or [b""]
    text = first.decode(errors="replace").strip()
    if not is_utf8(first[:4]) or _ARRAY.match(text):
        return False
    if not more and text.startswith(("{", "[")) and _NAMED_JSON.search(source.location):
        return False
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        goes_on = error.pos == len(text) and len(first) <= settings.max_record_bytes
        return not (text.startswith(("{", "[")) and (goes_on or error.msg == "Extra data"))
    except (ValueError, RecursionError):
        pass
    return True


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
        if len(line) > limit or (line not in (b"", b"\x1a") and not line.isspace()):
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
