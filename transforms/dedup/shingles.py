"""Text becomes hashed runs of tokens, in a few array operations over many files at once.

A token is a run of letters, digits, underscores and non-ASCII bytes, or any other single byte but whitespace. In a
text of Chinese or another script without spaces, each letter of that script is a token.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.dedup.unspaced import unspaced_letters

WIDTH = 5
"""Tokens in a shingle."""

_SPACE, _WORD, _SIGN = range(3)
_CLASSES = bytes(
    _SPACE if byte.isspace() else _WORD if byte.isalnum() or byte == b"_" or not byte.isascii() else _SIGN
    for byte in (bytes([value]) for value in range(256))
)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def shingles(texts: Sequence[bytes]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The hashes of all texts' shingles, text after text, and how many each text has."""
    # Spaces part the texts, and leave room to read eight bytes at the last token.
    data = b" ".join([b"", *texts, b" " * 8])
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    classes = np.frombuffer(data.translate(_CLASSES), np.uint8)
    joined = (classes[1:] & classes[:-1]) == _WORD
    letters = unspaced_letters(data, offsets, classes)
    joined[letters.starts - 1] = joined[letters.ends - 1] = False
    starts = np.flatnonzero((classes[1:] != _SPACE) & ~joined) + 1
    ends = np.flatnonzero((classes[:-1] != _SPACE) & ~joined) + 1
    tokens = _hash_tokens(data, starts, ends - starts)

    count = max(len(tokens) - WIDTH + 1, 0)
    hashes = tokens[:count].copy()
    for offset in range(1, WIDTH):
        hashes *= _ODD
        hashes += tokens[offset : offset + count]

    bounds = np.searchsorted(starts, offsets)
    sizes = np.diff(bounds)
    counts = np.maximum(sizes - WIDTH + 1, 0)
    used = np.repeat(np.tile([True, False], len(texts)), np.column_stack([counts, sizes - counts]).ravel())

    # Letters give one shingle for each word, chosen by hash, or a Chinese header would outweigh the code below it.
    firsts = np.searchsorted(starts, letters.starts)
    firsts, word_lengths = firsts[used[firsts]], letters.word_lengths[used[firsts]]
    spare = firsts[(scramble(hashes[firsts]) >> np.uint64(32)) % word_lengths != 0]
    used[spare] = False
    return scramble(hashes[used[:count]]), counts - np.diff(np.searchsorted(spare, bounds))


def _hash_tokens(data: bytes, starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> NDArray[np.uint64]:
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))

    def read(places: NDArray[np.intp], limits: NDArray[np.intp]) -> NDArray[np.uint64]:
        words: NDArray[np.uint64] = eights[places] & _LOW_BYTES.take(limits, mode="clip")
        return words

    hashes = read(starts, lengths)
    # Few tokens are longer than eight bytes. Each further piece of one is hashed with its offset, and added.
    long = np.flatnonzero(lengths > 8)
    pieces = (lengths[long] - 1) >> 3
    firsts = np.cumsum(pieces) - pieces
    owners = np.repeat(long, pieces)
    offsets = (np.arange(len(owners)) - np.repeat(firsts, pieces) + 1) << 3
    rest = read(starts[owners] + offsets, lengths[owners] - offsets) + offsets.astype(np.uint64) * _ODD
    hashes[long] += np.add.reduceat(scramble(rest), firsts)
    return scramble(hashes + _ODD)
