"""The one normal form of texts, names and the values of users' columns."""

import math
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from fimbeam.transforms.core.document import Value

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def normal_text(text: str) -> str:
    """The text with `\\n` line ends, no byte-order mark, and no Ctrl-Z at its end."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1a" in text:
        # DOS ended a file with it, and may have filled the last block.
        end = text.find("\x1a", len(text.rstrip("\x1a\0 \t\n")))
        text = text[:end] if end >= 0 else text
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
    parts = path.split("/")
    if "" in parts or "." in parts:
        path = "/".join(part for part in parts if part not in ("", "."))
    return normal_name(path)


def normal_columns(columns: Mapping[str, Any]) -> dict[str, Value]:
    """Without the values that are missing or not finite. What is no number, boolean or string becomes JSON text."""
    normal: dict[str, Value] = {}
    for name, value in msgspec.to_builtins(dict(columns)).items():
        if isinstance(value, dict | list | tuple) or (isinstance(value, int) and abs(value) >= 1 << 63):
            normal[name] = msgspec.json.encode(value).decode()
        elif isinstance(value, str):
            normal[name] = without_surrogates(value)
        elif value is not None and math.isfinite(value):
            normal[name] = value
    return normal
