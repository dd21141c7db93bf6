"""How much a value looks like a key or a password, by itself."""

import re

from fimbeam.transforms.scrub import look_alikes
from fimbeam.transforms.scrub.randomness import looks_jumbled, looks_random

_SAMPLE = 200
_SHORTEST_KEY = 16
# Letters with a digit, or with a symbol where a sentence has none.
_MIXED = re.compile(rb"^(?=.*\d).*[A-Za-z]|[A-Za-z][!@#$%^&*+?~]+[A-Za-z]|[a-z][A-Z].*[!@#$%^&*]|[a-z][#$%^&]$")
# Google's passwords for apps are four groups of four letters.
_APP_PASSWORD = re.compile(rb"(?:[a-z]{4} ){3}[a-z]{4}")
_WORDS = re.compile(rb"[a-z][A-Za-z]{5,}+!?|[a-z]++(?>-[a-z]++){2,}+|(?>[A-Z][a-z]++){2,}+!?")
_SPEAKS_OF_SECRETS = re.compile(rb"(?i)pass|pwd|token|key|auth|login|cred|test|invalid|wrong|mock")
_INTERPOLATED = re.compile(rb"[$#{]\{[\w.:-]*\}|\$\(\w+\)|://\w+\.|\\[ux]")
_LETTERS_AND_DIGITS = re.compile(rb"[a-z]{5,}+\d{2,4}|(?=.{10})[a-z]*+(?>\d++[a-z]++){2,}+\d*")
_NOUNS = (b"Key", b"Secret", b"Token")
_CLASSES = tuple(map(re.compile, (rb"[a-z]", rb"[A-Z]", rb"\d", rb"[!@#$%^&*+?~]")))


def is_literal(value: bytes) -> bool:
    """Whether it can be a password at all, in a place that holds nothing else."""
    is_doubtful = look_alikes.VARIABLE.fullmatch(value[:_SAMPLE]) or look_alikes.EXAMPLE.fullmatch(value[:_SAMPLE])
    return not is_doubtful or _is_generated(value.removeprefix(b"$"))


def is_key(value: bytes) -> bool:
    """Whether it looks generated, and is long enough to be a key."""
    if len(value) < _SHORTEST_KEY or not value.isascii() or b" " in value or not looks_random(value):
        return False
    if look_alikes.RANDOM_BUT_NO_KEY.match(value):
        return False
    return _is_opaque(value) and (not look_alikes.WITH_WORDS.match(value[:_SAMPLE]) or _is_generated(value))


def is_password(value: bytes) -> bool:
    """Whether it is more than a word or a name: it has digits or symbols among its letters, or looks generated."""
    if len(value) < 5 or b" " in value:
        return bool(_APP_PASSWORD.fullmatch(value))
    is_number = value.isdigit() and len(value) > 5
    is_mixed = _MIXED.search(value[:_SAMPLE]) or looks_jumbled(value)
    return _is_opaque(value) if is_number or is_mixed else is_key(value)


def is_strong_password(value: bytes) -> bool:
    """Whether little else looks like it, so that it needs less of a name."""
    if len(value) < 7 or value.endswith(_NOUNS) or not is_password(value):
        return is_key(value)
    is_varied = sum(bool(pattern.search(value)) for pattern in _CLASSES) >= 3 or looks_jumbled(value)
    return is_varied or bool(_LETTERS_AND_DIGITS.fullmatch(value)) or is_key(value)


def is_made_of_words(value: bytes) -> bool:
    """Whether it could be a password such as `sunshine`, and does not speak of passwords as labels do."""
    return bool(_WORDS.fullmatch(value)) and not _SPEAKS_OF_SECRETS.search(value) and is_literal(value)


def _is_generated(value: bytes) -> bool:
    """Whether it is so plainly random that any likeness to a name or an example is chance."""
    if len(value) < _SHORTEST_KEY or b" " in value or b"xxxx" in value.lower():
        return False
    is_even = min(len(letters.findall(value)) for letters in _CLASSES[:2]) > len(value) / 5
    return is_even and looks_random(value) and looks_jumbled(value) and not _INTERPOLATED.search(value)


def _is_opaque(value: bytes) -> bool:
    if look_alikes.PASSWORD_HASH.match(value) or not is_literal(value):
        return False
    return not look_alikes.OTHER_TEXT.fullmatch(value[:_SAMPLE]) or _is_generated(value)
