"""Classes of characters as the reference's regular expressions see them, whatever Unicode version Python has."""

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.tokenizers.bpe.reference import matching

_KNOWN = 0x80


class CharacterClasses:
    """Bit N of a character's flags is set if the Nth pattern matches it. Each character is looked up once."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns
        self._flags = np.zeros(0x110000, np.uint8)
        self._learn(np.arange(256))
        self._ascii = self._flags[:256].tobytes()

    def flags(self, text: str) -> NDArray[np.uint8]:
        if text.isascii():
            return np.frombuffer(text.encode().translate(self._ascii), np.uint8)
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        flags = self._flags.take(codes)
        if flags.all():
            return flags
        self._learn(np.unique(codes[flags == 0]))
        return self._flags.take(codes)

    def _learn(self, codes: NDArray[np.integer]) -> None:
        characters = "".join(map(chr, codes.tolist()))
        flags = np.full(len(codes), _KNOWN, np.uint8)
        for bit, pattern in enumerate(self._patterns):
            flags[matching(pattern, characters)] |= 1 << bit
        self._flags[codes] = flags
