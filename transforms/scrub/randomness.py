"""Tells a generated secret from a name, a path, a number or a row of x's."""

import base64
import re
import string

_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SAYABLE = re.compile(
    rb"(?i)(?:s?(?:[bcdfgptw][lr]|[cgpstw]hr?|[b-df-hj-np-tv-xz]))?(?>[aeiouy]{1,3}[^aeiouy\d]{0,4}+)++"
)
_SNAKE_CASE = re.compile(rb"[A-Z0-9]++(?>_[A-Z0-9]++){2,}+|[a-z0-9]++(?>_[a-z0-9]++){2,}+")
_SMALL_TO_CAPITAL = re.compile(rb"[a-z][A-Z]")
_SMALL = string.ascii_lowercase.encode()
_SAMPLE = 128
_BASE64 = re.compile(rb"[A-Za-z0-9+/]++=*")
_HEX = re.compile(rb"[0-9A-Fa-f]++")
_PRINTABLE = re.compile(rb"[ -~\s]++")


def looks_random(value: bytes) -> bool:
    value = value[:_SAMPLE]
    pieces = _PIECE.findall(value)
    size = sum(map(len, pieces))
    is_mixed = any(piece.isdigit() for piece in pieces) or not (value.islower() or value.isupper())
    if len(set(value)) < 9 or len(pieces) < 4 or not is_mixed or _SNAKE_CASE.fullmatch(value):
        return False
    words = _word_lengths(pieces)
    if sum(length for length in words if length > 3) > (0.6 if value.isalpha() else 0.7) * size:
        return False
    # Any one sign is enough: it changes between digits, small letters and capitals often, or has about as many capitals
    # as small letters, or little of it can be pronounced.
    is_choppy = size < 3 * len(pieces) or sum(len(piece) == 1 for piece in pieces) >= 3
    small = len(value) - len(value.translate(None, _SMALL))
    capitals = len(value) - len(value.translate(None, _SMALL.upper()))
    return is_choppy or (value.isalnum() and min(small, capitals) > 0.3 * size) or sum(words) < 0.6 * size


def looks_jumbled(value: bytes) -> bool:
    """Whether it mixes capitals and small letters, and has next to no words. That shows in a short value too."""
    pieces = _PIECE.findall(value[:_SAMPLE])
    size = sum(map(len, pieces))
    if len(value) < 8 or size >= 4 * len(pieces) or not _SMALL_TO_CAPITAL.search(value):
        return False
    return sum(_word_lengths(pieces)) < 0.6 * size


def _word_lengths(pieces: list[bytes]) -> list[int]:
    return [len(piece) for piece in pieces if len(piece) > 2 and _SAYABLE.fullmatch(piece)]


def is_unguessable(value: bytes, kind: str) -> bool:
    """Whether a hash of the value is safe to publish: nobody could find it by trying likely ones."""
    if len(value) < 20 or not looks_random(value) or _encodes_text(value):
        return False
    # A person can make a long password with digits and punctuation, and one in hex may be a weak password's hash.
    return kind != "password" or bool(_BASE64.fullmatch(value) and not _HEX.fullmatch(value))


def _encodes_text(value: bytes) -> bool:
    """Whether it is plain text in base64, such as `user:password`."""
    whole_groups = value[: len(value.rstrip(b"=")) // 4 * 4]
    return bool(_BASE64.fullmatch(value) and _PRINTABLE.fullmatch(base64.b64decode(whole_groups)))
