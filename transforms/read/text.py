"""Bytes to text, and text and names to their one normal form."""

import re

import chardet

from fimbeam.transforms.core.errors import Rejection

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
# These two are written in ASCII, so plain source code can pass for them.
_NOT_FOR_CODE = ("utf-7", "hz")


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) or 1, exclude_encodings=_NOT_FOR_CODE, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise Rejection("binary")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Rejection("binary", f"byte {error.start} is not {encoding}") from None


def normal_text(text: str) -> str:
    """The text with `\\n` line ends and no byte-order mark."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")


def without_surrogates(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def normal_name(name: str) -> str:
    """A byte of a file's name that is not UTF-8 is spelt as in a URL, so that two such names stay apart."""
    if name.isascii():
        return name
    return without_surrogates(_UNDECODED_BYTE.sub(lambda match: f"%{ord(match[0]) - 0xDC00:X}", name))


def normal_path(path: str) -> str:
    """The path without a leading `/`, and without empty and `.` parts."""
    return normal_name("/".join([part for part in path.split("/") if part not in ("", ".")]))
