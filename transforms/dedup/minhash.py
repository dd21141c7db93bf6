"""One-permutation MinHash: sketches, their similarity, and their bands.

A shingle's hash picks one of 256 bins. A sketch holds, for each bin, one byte of the least hash there, or 0 for none.
Sketches are stored in a data set's index, so a change to them is a change of format.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import Draws, scramble
from fimbeam.transforms.dedup.shingles import shingles

BINS = 256
BANDS = 16
MIN_BINS = 48
"""A text that fills fewer bins, which takes about 50 different shingles, is too short to compare."""
BATCH = 1024
"""So many sketches stay in the processor's cache."""

Sketches = NDArray[np.uint8]
"""One row of `BINS` bytes for each text."""

_EMPTY = np.iinfo(np.uint32).max
_PROBES = 32


def sketch(texts: Sequence[bytes]) -> list[bytes | None]:
    """Each text's sketch, or None where it is too short."""
    hashes, counts = shingles(texts)
    least = np.full((len(texts), BINS), _EMPTY, np.uint32)
    bins = np.repeat(np.arange(len(texts)) * BINS, counts) + (hashes >> np.uint64(56)).astype(np.intp)
    np.minimum.at(least.reshape(-1), bins, hashes.astype(np.uint32))
    filled = least != _EMPTY
    found: list[bytes | None] = [None] * len(texts)
    long = np.flatnonzero(filled.sum(axis=1) >= MIN_BINS)
    for index, row in zip(long.tolist(), (least[long] % 255 + 1).astype(np.uint8) * filled[long], strict=True):
        found[index] = row.tobytes()
    return found


def unpack(column: pa.ChunkedArray) -> Sketches:
    """The sketches in a column that has no null."""
    array = column.cast(pa.binary(BINS)).combine_chunks()
    return np.frombuffer(array.buffers()[1], np.uint8, len(array) * BINS, array.offset * BINS).reshape(-1, BINS)


def similarity(left: Sketches, right: Sketches) -> NDArray[np.float64]:
    """Row by row, an estimate of the Jaccard similarity: the share of bins that agree, of those in use."""
    used = _count((left | right) != 0)
    return (used - _count(left != right)) / used


def _count(flags: NDArray[np.bool_]) -> NDArray[np.uint16]:
    counts: NDArray[np.uint16] = flags.view(np.uint8).sum(axis=1, dtype=np.uint16)
    return counts


def band_keys(sketches: Sketches, threshold: float) -> NDArray[np.uint64]:
    """`BANDS` hashes for each sketch. Sketches that are alike probably share one."""
    blocks = np.split(sketches, range(BATCH, len(sketches), BATCH))
    return np.concatenate([_band_keys(np.ascontiguousarray(block.T), threshold) for block in blocks])


def _band_keys(by_bin: NDArray[np.uint8], threshold: float) -> NDArray[np.uint64]:
    first, *others = _probes(threshold)
    # Empty bins would make all short texts agree, so each borrows from the first full bin in a fixed list.
    values = by_bin[first]
    for bins in others:
        if values.all():
            break
        values |= by_bin[bins] * (values == 0)
    keys = np.arange(1, BANDS + 1, dtype=np.uint64)[:, None]
    for row in values:
        keys = scramble((keys * np.uint64(257)) ^ row)
    return keys.T


def band_rows(threshold: float) -> int:
    """The most bins in a band with which a pair right at the threshold still shares a band four times in five."""
    return max(rows for rows in range(1, BINS // BANDS + 1) if (1 - threshold**rows) ** BANDS <= 0.2)


@cache
def _probes(threshold: float) -> list[NDArray[np.intp]]:
    rows = band_rows(threshold)
    return [Draws("band", probe).permutation(BINS)[: rows * BANDS].reshape(rows, BANDS) for probe in range(_PROBES)]
