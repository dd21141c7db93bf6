"""Zip archives. Nothing is unpacked to disk."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.normal import normal_path
from fimbeam.transforms.read.containers import Damage, open_container, stem
from fimbeam.transforms.read.declarations import Declarations, Names, wanted_bytes
from fimbeam.transforms.read.documents import file_document, screen
from fimbeam.transforms.read.layout import Layout
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import LEAST_WEIGHT, File, Source, batches

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# The library unpacks the other methods with no bound on memory.
_METHODS = (ZIP_STORED, ZIP_DEFLATED)


def check(source: Source, settings: ReadSettings) -> None:
    with _open(source, settings):
        pass


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    with _open(source, settings) as (archive, members):
        sizes = [0 if screen(file, settings) else file.size for file, _ in _declared(archive, members)]
    # Each piece reads the whole directory again, so pieces grow with it.
    limit = max(settings.batch_bytes, len(sizes) * LEAST_WEIGHT // 4)
    for batch in batches(range(len(sizes)), sizes.__getitem__, limit):
        start, stop = batch[0], batch[-1] + 1
        size = sum(sizes[start:stop])
        yield replace(source, size=size, start=start, stop=stop, streamed=size > 2 * settings.batch_bytes)


def read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    with _open(source, settings) as (archive, members):
        for file, member in _declared(archive, members[source.start : source.stop]):
            yield file_document(file, partial(_content, archive, member), source.input, settings)


@contextmanager
def _open(source: Source, settings: ReadSettings) -> Iterator[tuple[ZipFile, list[tuple[File, ZipInfo]]]]:
    with open_container(source.location) as stored, ZipFile(stored) as archive:
        named = [(name, member) for member in archive.infolist() if not (name := _name(member)).endswith("/")]
        if (size := sum(member.file_size for _, member in named)) > settings.max_archive_bytes:
            raise Damage(f"it unpacks to {size} bytes, and read.max_archive_bytes is {settings.max_archive_bytes}")
        if any(member.flag_bits & _ENCRYPTED for _, member in named):
            raise Damage("it is encrypted, so unpack it first")
        if any(member.compress_type not in _METHODS for _, member in named):
            raise Damage("it is compressed with a method other than deflate, so unpack it first")
        layout = Layout(stem(source.location), (name for name, _ in named), unwrap=True)
        members = []
        for name, member in named:
            if place := layout.place(name):
                fault = "link" if stat.S_ISLNK(member.external_attr >> 16 & 0xFFFF) else ""
                members.append((File(b"", *place, member.file_size, fault=fault), member))
        yield archive, members


def _declared(archive: ZipFile, members: list[tuple[File, ZipInfo]]) -> Iterator[tuple[File, ZipInfo]]:
    def read(path: str) -> bytes:
        with archive.open(wanted[path]) as file:
            return file.read(wanted_bytes(path))

    names = Names()
    named = ((_name(member), member) for member in archive.infolist())
    wanted = {normal_path(name): member for name, member in named if not name.endswith("/") and names.add(name)}
    declarations = Declarations(names.children, read)
    return ((declarations.applied(file, normal_path(_name(member))), member) for file, member in members)


def _name(member: ZipInfo) -> str:
    # `filename` is read differently from Python 3.12 on.
    name = member.orig_filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_NAME:
        # The zip command of Linux and macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _content(archive: ZipFile, member: ZipInfo) -> bytes:
    with archive.open(member) as file:
        # A bare `read()` would inflate a member that lies about its size.
        return file.read(member.file_size + 1)
