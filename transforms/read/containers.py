"""What archives and shards share: their names, their compression, and how they are found damaged."""

import errno
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

import pyarrow as pa

from fimbeam.transforms import storage
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.read.source import Kind

LFS_POINTER = "version https://git-lfs"
_PACKED = r"\.(gz|gzip|zst|zstd|bz2|xz)"
_SUFFIX = re.compile(
    rf"\.(?:(?P<jsonl>(jsonl|ndjson|jsonlines)({_PACKED})?|json{_PACKED})|(?P<parquet>parquet|pq)"
    rf"|(?P<arrow>arrows?|feather)|(?P<zip>zip)|(?P<tar>tar({_PACKED})?|tgz|tbz2?|txz|tzst))\Z",
    re.IGNORECASE,
)
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd", b"\xfd7zXZ": "xz"}
_CODECS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
_FORMAT_ERRORS = (EOFError, UnicodeDecodeError, NotImplementedError, lzma.LZMAError, zlib.error)
_LIBRARY_ERRORS = (tarfile.TarError, zipfile.BadZipFile, pa.ArrowInvalid, pa.ArrowIndexError, pa.ArrowCapacityError)


class Damage(Exception):
    """A container cannot be read to its end. The message says why, and holds none of its text."""


def container_kind(path: str) -> Kind | None:
    match = _SUFFIX.search(path[-20:])
    return cast(Kind, match.lastgroup) if match else None


def stem(path: str) -> str:
    return _SUFFIX.sub("", path.rpartition("/")[2])


def codec_of(file: BinaryIO) -> str:
    """The compression, by the first bytes, since browsers unpack downloads and keep their names."""
    head = file.read(8)
    file.seek(0)
    return next((codec for magic, codec in _CODECS.items() if head.startswith(magic)), "")


def unpacking(file: BinaryIO, codec: str) -> io.RawIOBase:
    return _XzStream(file) if codec == "xz" else cast(io.RawIOBase, pa.CompressedInputStream(file, codec))


@contextmanager
def open_container(location: str) -> Iterator[BinaryIO]:
    """The file as stored. Whatever a library then says of its format becomes `Damage`."""
    try:
        with storage.open_file(location) as file:
            head = file.read(32)
            file.seek(0)
            if head.startswith(LFS_POINTER.encode()):
                raise Damage("it is a Git LFS pointer, and `git lfs pull` fetches the real file")
            if len(head) < 8 and re.search(rf"{_PACKED}\Z", location.lower()):
                raise Damage(f"it has only {len(head)} bytes")
            yield file
    except (*_FORMAT_ERRORS, *_LIBRARY_ERRORS) as error:
        # A zip error quotes the bytes that it met.
        raise Damage(re.split(r" b['\"]", str(error))[0].strip() or "it ends too soon") from None
    except OSError as error:
        # Arrow reports bad data as a bare OSError. A failing disk or network must never pass for damage.
        if type(error) is not OSError or error.errno not in (None, errno.EINVAL):
            raise
        raise Damage(str(error).strip().partition("\n")[0]) from None


@contextmanager
def open_stream(location: str) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed. A stream that is cut off raises `Damage`, in whichever of its members."""
    with open_container(location) as file:
        if codec := codec_of(file):
            with io.BufferedReader(unpacking(file, codec), MIB) as buffered:
                yield buffered
        else:
            yield io.BufferedReader(cast(io.RawIOBase, file), MIB)


class _XzStream(io.RawIOBase):
    """The standard library's file object takes a damaged second stream for the end, and Arrow has none."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._decoder = lzma.LZMADecompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._decoder.eof:
                if not (packed := self._next_stream()):
                    return 0
                self._decoder = lzma.LZMADecompressor()
            elif self._decoder.needs_input and not (packed := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError
            data = self._decoder.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next_stream(self) -> bytes:
        """Its first bytes. Zeros may pad the one before it."""
        packed = self._decoder.unused_data.lstrip(b"\0")
        while not packed and (block := self._file.read(io.DEFAULT_BUFFER_SIZE)):
            packed = block.lstrip(b"\0")
        return packed
