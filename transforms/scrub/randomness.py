"""Tells a generated secret from a name, a path, a number or a row of x's."""

import re

_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SAYABLE = re.compile(rb"(?i)[b-df-hk-np-tv-x]{0,3}(?:[aeiouy]{1,3}[^aeiouy\d]{0,4}+)++")
_SNAKE_CASE = re.compile(rb"[A-Z0-9]++(?:_[A-Z0-9]++){2,}|[a-z0-9]++(?:_[a-z0-9]++){2,}")
_SAMPLE = 128


def looks_random(value: bytes) -> bool:
    value = value[:_SAMPLE]
    pieces = _PIECE.findall(value)
    size = sum(map(len, pieces))
    is_mixed = any(piece.isdigit() for piece in pieces) or not (value.islower() or value.isupper())
    if len(set(value)) < 9 or len(pieces) < 4 or not is_mixed or _SNAKE_CASE.fullmatch(value):
        return False
    # Random text changes between digits, small letters and capitals often, and little of it can be pronounced.
    in_words = sum(len(piece) for piece in pieces if len(piece) > 2 and _SAYABLE.fullmatch(piece))
    return size < 3 * len(pieces) or in_words < 0.6 * size or sum(map(bytes.isdigit, pieces)) >= 4
