"""BPE dropout (Provilkov et al. 2020). The reference has it too, but cannot be seeded."""

import heapq
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.bpe.definition import Definition


class Dropout:
    def __init__(self, definition: Definition, rate: float) -> None:
        pieces = definition.pieces
        self._rate = rate
        self._merges = {
            (pieces[left], pieces[right]): (rank, pieces[left + right])
            for rank, (left, right) in enumerate(definition.merges)
        }
        self._parts = {merged: pair for pair, (_, merged) in self._merges.items()}
        self._added = {token.id for token in definition.added_tokens}

    def resegment(self, ids: Ids, words: list[int], seed: int) -> Ids:
        """Takes each word back to its symbols, and merges those again with some merges skipped."""
        skips = self._skips(Draws("dropout", seed))
        result: list[int] = []
        for _, word in groupby(zip(words, ids.tolist(), strict=True), lambda pair: pair[0]):
            whole = [index for _, index in word]
            result += whole if whole[0] in self._added else self._merge(self._symbols(whole), skips)
        return np.array(result, np.int32)

    def _skips(self, draws: Draws) -> Iterator[bool]:
        while True:
            yield from (draws.uniforms(1024) < self._rate).tolist()

    def _symbols(self, ids: list[int]) -> list[int]:
        symbols, waiting = [], ids[::-1]
        while waiting:
            if (index := waiting.pop()) in self._parts:
                waiting += self._parts[index][::-1]
            else:
                symbols.append(index)
        return symbols

    def _merge(self, symbols: list[int], skips: Iterator[bool]) -> list[int]:
        """The best merge that is not skipped is made, and the skipped ones then get another chance."""
        count = len(symbols)
        if count == 1:
            return symbols
        symbols = [*symbols, -1]
        after, before = list(range(1, count + 2)), list(range(-1, count))

        def candidate(place: int) -> tuple[int, int, int] | None:
            found = self._merges.get((symbols[place], symbols[after[place]]))
            return found and (found[0], place, found[1])

        queue = sorted(filter(None, map(candidate, range(count - 1))))
        skipped = []
        while queue:
            _, place, merged = best = heapq.heappop(queue)
            if candidate(place) != best:
                continue
            if next(skips):
                skipped.append(best)
                continue
            symbols[place], symbols[after[place]] = merged, -1
            after[place] = after[after[place]]
            before[after[place]] = place
            for entry in (*skipped, candidate(place), candidate(before[place]) if place else None):
                if entry:
                    heapq.heappush(queue, entry)
            skipped.clear()
        return [symbol for symbol in symbols if symbol >= 0]
