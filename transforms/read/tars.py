"""Tar archives, plain or compressed. Nothing is unpacked to disk."""

import tarfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, cast

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.normal import normal_name, normal_path
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.read.containers import Damage, open_stream, stem
from fimbeam.transforms.read.declarations import Declarations, Names, wanted_bytes
from fimbeam.transforms.read.documents import file_document
from fimbeam.transforms.read.layout import Layout
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source

_PIECE = 256 * KIB


def check(source: Source, settings: ReadSettings) -> None:
    next(_members(source, settings), None)


def split(source: Source, settings: ReadSettings) -> Iterator[Source]:
    yield replace(source, streamed=True)


def read(source: Source, settings: ReadSettings) -> Iterator[Document | Reject]:
    layout, declarations = _survey(source, settings)
    for archive, member in _members(source, settings):
        if place := layout.place(member.name):
            fault = "" if member.isfile() else "link" if member.issym() or member.islnk() else "special_file"
            file = declarations.applied(File(b"", *place, member.size, fault=fault), normal_path(member.name))
            yield file_document(file, partial(_content, archive, member), source.input, settings)


def _survey(source: Source, settings: ReadSettings) -> tuple[Layout, Declarations]:
    """A tar archive has no directory, so a first pass finds its top folder, checkouts, declarations and any damage."""
    names = Names()
    contents: dict[str, bytes] = {}

    def noted() -> Iterator[str]:
        for archive, member in _members(source, settings):
            if not member.isdev() and names.add(member.name):
                contents[normal_path(member.name)] = _declaration(archive, member, contents)
            yield member.name

    return Layout(stem(source.location), noted(), unwrap=True), Declarations(names.children, contents.__getitem__)


def _declaration(archive: tarfile.TarFile, member: tarfile.TarInfo, earlier: dict[str, bytes]) -> bytes:
    if member.issym():
        return normal_name(member.linkname).encode()
    if member.islnk():
        return earlier.get(normal_path(member.linkname), b"")
    file = cast(BinaryIO, archive.extractfile(member))
    # In pieces, as the tape bounds each read.
    return b"".join(file.read(_PIECE) for _ in range(0, min(member.size, wanted_bytes(member.name)), _PIECE))


def _members(source: Source, settings: ReadSettings) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    with open_stream(source.location) as stream:
        tape = _Tape(stream, settings)
        try:
            with tarfile.TarFile(fileobj=cast(Any, tape), encoding="utf-8") as archive:
                while member := archive.next():
                    if source.stop is not None and member.offset >= source.stop:
                        return
                    # The library would keep every header.
                    cast(Any, archive).members.clear()
                    if not member.isdir():
                        yield archive, member
                    tape.held = 0
        except (ValueError, IndexError, RecursionError):
            raise Damage(f"the header before byte {tape.tell()} is malformed") from None
        tape.finish()


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return cast(BinaryIO, archive.extractfile(member)).read()


class _Tape:
    """A stream that only winds forward, within the limits, whatever sizes the headers claim."""

    def __init__(self, stream: BinaryIO, settings: ReadSettings) -> None:
        self._stream = stream
        self._settings = settings
        self._position = 0
        self._last = b""
        self.held = 0
        """The bytes that the library has asked for since it last moved on."""

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        # Summed, since newer Pythons read a long header piece by piece.
        self.held += size
        if size < 0 or self.held > max(self._settings.max_record_bytes, MIB):
            raise Damage(f"the header before byte {self._position} claims {self.held} bytes or more")
        return self._take(size)

    def seek(self, position: int) -> None:
        if position < self._position:
            raise Damage(f"the header before byte {self._position} points backwards")
        self._check_limit(position)
        self.held = 0
        while self._position < position and self._take(min(position - self._position, MIB)):
            pass

    def finish(self) -> None:
        """The library takes a cut or a garbled header for the end. The true end is zeros, and nothing else."""
        end, block = self._position, self._last
        if len(block) != tarfile.BLOCKSIZE:
            raise Damage(f"it is cut off at byte {end}")
        while block:
            if block.strip(b"\0"):
                raise Damage(f"what follows byte {end - tarfile.BLOCKSIZE} is neither a member nor the end")
            block = self._take(MIB)

    def _take(self, size: int) -> bytes:
        self._last = self._stream.read(size)
        self._position += len(self._last)
        self._check_limit(self._position)
        return self._last

    def _check_limit(self, position: int) -> None:
        if position > self._settings.max_archive_bytes:
            raise Damage(f"it unpacks to more than read.max_archive_bytes, {self._settings.max_archive_bytes}")
