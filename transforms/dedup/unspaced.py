"""Finds the letters of scripts that put no spaces between words, such as Chinese."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SCRIPTS = (
    # The first and last code points, and about how many letters make a word.
    (0x0E00, 0x109F, 3),  # Thai, Lao, Tibetan and Burmese
    (0x1780, 0x17FF, 3),  # Khmer
    (0x3040, 0x30FF, 2),  # Hiragana and Katakana
    (0x3400, 0x4DBF, 2),  # rare Han
    (0x4E00, 0x9FFF, 2),  # Han
    (0xF900, 0xFAFF, 2),  # its compatibility forms
    (0xFF66, 0xFF9F, 2),  # half-width Katakana
    (0x20000, 0x3FFFF, 2),  # rarer Han
)
# UTF-8 sorts as code points do, so the four bytes at a letter tell in which range it is.
_BOUNDS = np.array([chr(point).encode() for first, last, _ in _SCRIPTS for point in (first, last + 1)], "S4").view(
    ">u4"
)
_WORD_LENGTHS = np.array([0, *(length for *_, inside in _SCRIPTS for length in (inside, 0))], np.uint64)


class Letters(NamedTuple):
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    word_lengths: NDArray[np.uint64]


def unspaced_letters(data: bytes, offsets: NDArray[np.intp], classes: NDArray[np.uint8]) -> Letters:
    """Those of the texts between the offsets in which they take a third of the bytes whose class is not 0.

    In other texts, such as code with a few comments, the rest is enough to go by.
    """
    octets = np.frombuffer(b"" if data.isascii() else data, np.uint8)
    starts = np.flatnonzero(octets >= 0xE0)
    fours = np.ndarray(len(data) - 3, ">u4", data, strides=(1,))
    word_lengths = _WORD_LENGTHS[np.searchsorted(_BOUNDS, fours[starts], "right")]
    starts, word_lengths = starts[word_lengths > 0], word_lengths[word_lengths > 0]

    counts = np.diff(np.searchsorted(starts, offsets))
    is_unspaced = np.zeros(len(counts), bool)
    for text in np.flatnonzero(counts):
        is_unspaced[text] = 3 * counts[text] >= np.count_nonzero(classes[offsets[text] : offsets[text + 1]]) / 3
    wanted = np.repeat(is_unspaced, counts)
    starts = starts[wanted]
    return Letters(starts, starts + 3 + (octets[starts] >= 0xF0), word_lengths[wanted])
