"""Tells which of some lines were written before, however they were indented, wrapped or punctuated then.

A text is reduced to its letters and digits. A phrase is any 24 of those in a row, across line ends too.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.core.settings import MIB

PHRASE = 24
_MARKS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_LOWER_CASE = bytes(range(256)).lower()
_ODD = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 24
_NEVER = np.iinfo(np.int64).max


def letters(text: bytes) -> bytes:
    return text.translate(_LOWER_CASE, _MARKS)


class Phrases:
    """Those of some passages, each with the earliest time at which it was seen. Memory follows the passages alone."""

    def __init__(self, passages: Iterable[Mapping[int, bytes]]) -> None:
        """A passage has the `letters` of its lines, by their numbers."""
        self._hashes = np.unique(_hashes(b"".join(line for passage in passages for line in passage.values())))
        self._sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)
        self._sieve[_slots(self._hashes)] = True
        self.first_seen: NDArray[np.int64] = np.full(len(self._hashes), _NEVER)

    def look_in(self, texts: Iterable[tuple[int, bytes]]) -> None:
        """Each text comes with its time."""
        held: list[tuple[int, bytes]] = []
        size = 0
        for time, text in texts:
            # The mark keeps a phrase from running on into the next text.
            held.append((time, letters(text) + b"."))
            if (size := size + len(text)) >= MIB // 4:
                self._look_in(held)
                held, size = [], 0
        self._look_in(held)

    def unseen(self, lines: Mapping[int, bytes], numbers: Iterable[int], time: int) -> list[int]:
        """Those of a passage's lines that were not seen before the time."""
        is_seen = dict(zip(lines, self._seen_before(list(lines.values()), time), strict=True))
        return [number for number in numbers if not is_seen[number]]

    def _seen_before(self, passage: Sequence[bytes], time: int) -> list[bool]:
        """A line that is too short to tell counts only together with its neighbours."""
        is_seen = self.first_seen[self._hashes.searchsorted(_hashes(b"".join(passage)))] < time
        seen = np.append(0, is_seen.cumsum())
        sizes = np.array(list(map(len, passage)), np.int64)
        ends = sizes.cumsum()
        # Between these two start the phrases that lie within a long line, or that hold all of a short one.
        bounds = np.sort([ends - sizes, ends - PHRASE], axis=0)
        first, last = np.clip([bounds[0], bounds[1] + 1], 0, len(is_seen))
        needed = np.where(sizes >= PHRASE, last - first, 1)
        result: list[bool] = ((seen[last] - seen[first] >= needed) & (sizes > 0)).tolist()
        return result

    def _look_in(self, texts: list[tuple[int, bytes]]) -> None:
        hashes = _hashes(b"".join(text for _, text in texts))
        places = np.flatnonzero(self._sieve[_slots(hashes)])
        # In order, they are found several times as fast.
        places = places[np.argsort(hashes[places])]
        found = self._hashes.searchsorted(hashes[places]).clip(max=len(self._hashes) - 1)
        is_same = self._hashes[found] == hashes[places]
        owners = np.cumsum([len(text) for _, text in texts]).searchsorted(places[is_same], "right")
        np.minimum.at(self.first_seen, found[is_same], np.array([time for time, _ in texts], np.int64)[owners])


def _hashes(data: bytes) -> NDArray[np.uint64]:
    """Of the phrase that starts at each byte, from its three runs of eight."""
    if len(data) < PHRASE:
        return np.zeros(0, np.uint64)
    runs = scramble(np.ndarray(len(data) - 7, "<u8", data, strides=1))
    hashes: NDArray[np.uint64] = (runs[:-16] * _ODD + runs[8:-8]) * _ODD + runs[16:]
    return hashes


def _slots(hashes: NDArray[np.uint64]) -> Any:
    return (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
