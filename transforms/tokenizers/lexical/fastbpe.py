"""fastBPE: each word is cut into pieces by a list of merges, and every piece but its last ends in `@@`."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.lexical.dictionary import UNKNOWN, Dictionary, read_lines
from fimbeam.transforms.tokenizers.lexical.markers import NAME, NAMES, SPACE, join_apart, mark, spell

CODES = "codes"
_GOES_ON = "@@"
_END = "</w>"
_CACHED_WORDS = 1 << 17
_CACHED_LENGTH = 64

Pair = tuple[str, str]


def read_codes(path: Path) -> list[Pair]:
    if not path.is_file():
        raise RequestError(f"fastBPE's codes are missing. Put them beside the dictionary, as {path}.")
    codes = []
    for number, line in enumerate(read_lines(path), 1):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if len(fields) == 3 and fields[2].isdecimal():
            codes.append((fields[0], fields[1]))
        elif fields:
            raise RequestError(
                f"Line {number} of {path} is not `left right count`. Give the codes that fastBPE learnt."
            )
    if not codes:
        raise RequestError(f"{path} is empty. Give the codes that fastBPE learnt.")
    return codes


class FastBpe:
    def __init__(self, codes: list[Pair], dictionary: Dictionary, spell_unknown: bool) -> None:
        self._codes = codes
        self._ranks = {pair: rank for rank, pair in reversed(list(enumerate(codes)))}
        self._dictionary = dictionary
        self._spell_unknown = spell_unknown
        self._cache = _Cache(self._word_ids)

    def numbered_by(self, dictionary: Dictionary) -> Self:
        return type(self)(self._codes, dictionary, self._spell_unknown)

    def save(self, folder: Path) -> None:
        (folder / CODES).write_bytes("".join(f"{left} {right} 1\n" for left, right in self._codes).encode())

    def encode(self, text: str) -> Ids:
        return np.fromiter(chain.from_iterable(map(self._cache.__getitem__, _words(text))), np.int32)

    def pieces(self, text: str) -> list[str]:
        return [piece for word in _words(text) for piece in self._word_pieces(word)]

    def decode(self, pieces: Iterable[str]) -> str:
        texts = (piece.removesuffix(_GOES_ON) if piece.endswith(_GOES_ON) else f"{piece} " for piece in pieces)
        return "".join(map(mark, join_apart(texts))).replace(NAMES[SPACE], SPACE).removesuffix(" ")

    def _word_ids(self, word: str) -> tuple[int, ...]:
        ids = self._dictionary.text_ids
        return tuple(ids.get(piece, UNKNOWN) for piece in self._word_pieces(word))

    def _word_pieces(self, word: str) -> Iterator[str]:
        if NAMES.get(word) in self._dictionary.ids:
            yield NAMES[word]
            return
        # A ▁ of the text cannot be spelt apart from the marker, so it becomes a character that no dictionary has.
        symbols: list[str] = []
        for index, part in enumerate(NAME.split(word.replace(NAMES[SPACE], " "))):
            symbols += part if index % 2 else merge(spell(part), self._ranks)
        for number, symbol in enumerate(symbols, 1):
            ending = _GOES_ON if number < len(symbols) else ""
            if self._stands_whole(symbol + ending) and (ending or not symbol.endswith(_GOES_ON)):
                yield symbol + ending
            else:
                yield from (letter + _GOES_ON for letter in symbol[:-1])
                yield symbol[-1] + ending

    def _stands_whole(self, piece: str) -> bool:
        """A control token never does, so text that spells one goes letter by letter."""
        return piece in self._dictionary.text_ids or not (self._spell_unknown or piece in self._dictionary.ids)


def _words(text: str) -> list[str]:
    # No dictionary can hold a tab, so as part of a word it would be unknown.
    return text.replace("\t", " ").split(" ")


def merge(word: str, ranks: Mapping[Pair, int]) -> list[str]:
    """Merges every occurrence of the best pair, from the left, until none is left. It takes n log n time."""
    if not word:
        return []
    symbols = [*word[:-1], word[-1] + _END, ""]
    after, before = list(range(1, len(word) + 1)), list(range(-1, len(word)))
    places: defaultdict[int, list[int]] = defaultdict(list)
    waiting: list[int] = []

    def note(left: int) -> None:
        if left >= 0 and (rank := ranks.get((symbols[left], symbols[after[left]]))) is not None:
            if rank not in places:
                heapq.heappush(waiting, rank)
            places[rank].append(left)

    for left in range(len(word) - 1):
        note(left)
    while waiting:
        best = heapq.heappop(waiting)
        for left in sorted(places.pop(best)):
            right = after[left]
            if ranks.get((symbols[left], symbols[right])) == best:
                symbols[left], symbols[right] = symbols[left] + symbols[right], ""
                after[left], before[after[right]] = after[right], left
                note(before[left])
                note(left)
    *symbols, last = filter(None, symbols)
    return [*symbols, last.removesuffix(_END)]


class _Cache(dict[str, tuple[int, ...]]):
    """Bounded in words and in their length, with a plain dict's speed on a hit."""

    def __init__(self, compute: Callable[[str], tuple[int, ...]]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> tuple[int, ...]:
        ids = self._compute(word)
        if len(word) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_WORDS:
                self.clear()
            self[word] = ids
        return ids
