"""What takes a value's place. It follows from the value only if nobody could guess that, and else from its text."""

import hashlib
from collections.abc import Iterator
from ipaddress import IPv4Address
from itertools import count

from fimbeam.transforms.core.patterns import linear
from fimbeam.transforms.scrub.randomness import is_unguessable

MARK = b"REDACTED_"

_DOCUMENTATION = [f"{block}.{last}" for block in ("192.0.2", "198.51.100", "203.0.113") for last in range(1, 255)]
_BENCHMARKING, _BENCHMARKING_SIZE = IPv4Address("198.18.0.0"), 1 << 17
_RESERVED_IPV4 = r"(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d+"


class StandIns:
    """Gives each value one stand-in. Texts that share this, such as two versions of a file, agree on them."""

    def __init__(self) -> None:
        self.given: dict[bytes, bytes] = {}
        """By value."""
        self._taken: set[bytes] = set()
        self._counter = count()
        self._start = 0

    def draw_from(self, kept: list[bytes]) -> None:
        """Takes the pieces of a text that stay. Guessable values are numbered from the first text's hash."""
        text = b"\0".join(kept)
        # In a name only what comes first counts, so that the files of a folder stay in one folder.
        self._start = self._start or _hash(text if b"\n" in text else kept[0])
        # Keys of a map and cases of a switch must stay apart, also from the examples that the text already holds.
        self._taken.update(linear(_RESERVED_IPV4).findall(text))

    def of(self, kind: str, value: bytes) -> bytes:
        if value not in self.given:
            self.given[value] = next(it for it in self._choices(kind, value) if it not in self._taken)
        return self.given[value]

    def _choices(self, kind: str, value: bytes) -> Iterator[bytes]:
        if kind not in ("email", "ip_address") and is_unguessable(value, kind):
            yield _spelt(kind, _hash(value))
        for ordinal in self._counter:
            is_ipv4 = kind == "ip_address" and b":" not in value
            yield _ipv4(self._start, ordinal) if is_ipv4 else _spelt(kind, self._start + ordinal)


def _hash(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=4).digest())


def _spelt(kind: str, number: int) -> bytes:
    if kind == "email":
        return b"user%d@example.com" % (number % 10**8)
    if kind == "ip_address":
        return b"2001:db8::%x:%x" % divmod(number % 2**32, 2**16)
    return b"%s%s_%08X" % (MARK, kind.upper().encode(), number % 2**32)


def _ipv4(start: int, ordinal: int) -> bytes:
    if ordinal < len(_DOCUMENTATION):
        return _DOCUMENTATION[(start + ordinal) % len(_DOCUMENTATION)].encode()
    return str(_BENCHMARKING + (start + ordinal) % _BENCHMARKING_SIZE).encode()
