"""Reading xz. The standard library's file object takes a damaged second stream for the end, and Arrow has none."""

import io
import lzma
from typing import Any, BinaryIO


class XzStream(io.RawIOBase):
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
