"""Cutting a source into pieces and reading it, whatever its kind."""

import os
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Protocol

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError, printable
from fimbeam.transforms.core.normal import normal_name
from fimbeam.transforms.read import arrow, jsonl, parquet, repositories, tars, zips
from fimbeam.transforms.read.changes import changed, unchanged
from fimbeam.transforms.read.containers import Damage
from fimbeam.transforms.read.documents import file_document
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source
from fimbeam.transforms.syntax.languages import PROSE

DAMAGED = "damaged_container"


class _Format(Protocol):
    def check(self, source: Source, settings: ReadSettings) -> Collection[str] | None: ...
    def split(self, source: Source, settings: ReadSettings) -> Iterator[Source]: ...
    def read(self, source: Source, settings: ReadSettings) -> Iterator[Document | Reject]: ...


_FORMATS: dict[str, _Format] = {"jsonl": jsonl, "parquet": parquet, "arrow": arrow, "tar": tars, "zip": zips}


def check_source(source: Source, settings: ReadSettings) -> Collection[str]:
    """A quick look at a container's first bytes, directory or footer. Gives the columns that its documents keep."""
    try:
        return _FORMATS[source.kind].check(source, settings) or ()
    except Damage as damage:
        _quarantine(source, damage, settings)
        return settings.keep_columns
    except (FileNotFoundError, PermissionError) as error:
        raise RequestError(f"Cannot open {source.location}: {error.strerror}.") from None


def split_source(source: Source, settings: ReadSettings) -> Iterator[Source]:
    """Pieces of about `batch_bytes`, which together hold each of the source's documents once."""
    pieces = [source]
    if source.kind in _FORMATS:
        try:
            with unchanged(source.files[0]):
                pieces = list(_FORMATS[source.kind].split(source, settings))
        except Damage as damage:
            # Reading it whole meets the same damage, and records it.
            _quarantine(source, damage, settings)
    yield from pieces


def read_source(
    source: Source, settings: ReadSettings, note: Callable[[repositories.Snapshot], None] = lambda _: None
) -> Iterator[Document | Reject]:
    """Of a repository, `note` is told which commit was read."""
    records = _records(source, settings, note)
    return (replace(record, language=PROSE) for record in records) if source.prose else records


def _records(
    source: Source, settings: ReadSettings, note: Callable[[repositories.Snapshot], None]
) -> Iterator[Document | Reject]:
    def read_file(file: File) -> Document | Reject:
        return file_document(file, partial(_content, file), source.input, settings)

    if source.kind == "git":
        yield from repositories.read(source, settings, note)
    elif source.container:
        try:
            with unchanged(source.files[0]):
                yield from _FORMATS[source.kind].read(source, settings)
        except Damage as damage:
            yield _quarantine(source, damage, settings)
    elif storage.is_remote(source.location):
        with ThreadPoolExecutor(storage.READS_AT_ONCE) as pool:
            yield from pool.map(read_file, source.files)
    else:
        yield from map(read_file, source.files)


def _content(file: File) -> bytes:
    """The listing found the file readable, so a fault here may pass, and is no verdict on it."""
    location = os.fsdecode(file.location)
    with unchanged(file), storage.open_file(location) as stream:
        data = stream.read(file.size + 1)
    if len(data) != file.size:
        raise changed(location)
    return data


def _quarantine(source: Source, damage: Damage, settings: ReadSettings) -> Reject:
    location, cause = normal_name(source.location), printable(str(damage)).rstrip(".")
    if not settings.quarantine:
        raise RequestError(
            f"{location} is damaged or cannot be used: {cause}. "
            "Replace it, or set read.quarantine = true to go on without it."
        ) from None
    return Reject("", source.files[0].path, DAMAGED, cause)
