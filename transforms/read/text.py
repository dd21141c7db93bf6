"""Bytes to text."""

import logging

from fimbeam.transforms.core.errors import Rejection

# A few accented letters in ASCII can pass for any of these. Such a guess is far more often Windows-1252.
_UNLIKELY = (
    *(f"cp{page}" for page in (273, 424, 437, 500, 720, 737, 775, 850, 852, *range(856, 870), 875, 1026, 1140)),
    *(f"iso8859-{part}" for part in (3, 4, 10, 14, 16)),
    *(f"mac{script}" for script in ("cyrillic", "greek", "iceland", "latin2", "roman", "turkish")),
    *("cp1006", "cp1125", "hp-roman8", "ibm855", "johab", "koi8-t", "kz1048", "ptcp154"),
)
# It warns of every empty or binary file, and those get a row among the rejects.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, legacy_encoding: str = "") -> str:
    """By the byte-order mark, else as UTF-8, else in the code page that is named or that chardet finds.

    chardet alone is many times slower, and takes a text that starts with `BM` or `MZ` for a binary.
    """
    from bs4.dammit import UnicodeDammit  # slow to import, and data sets do without it

    excluded = () if legacy_encoding else _UNLIKELY
    result = UnicodeDammit(data, user_encodings=["utf-8", legacy_encoding or "utf-8"], exclude_encodings=excluded)
    if result.unicode_markup is None or (result.contains_replacement_characters and result.unicode_markup):
        raise Rejection("binary", "not text in any known encoding")
    return result.unicode_markup
