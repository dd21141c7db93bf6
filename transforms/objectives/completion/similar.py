"""Finds code that is like what lies before the cursor: passages that share its rarer words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.objectives.completion.words import Postings, Words

_STEP = 3
"""A passage starts at every third line."""
_MATCHED, _SHOWN = 2, 4
"""In steps. More is shown than is matched, since what follows the match is the likely suggestion."""
_COMMONEST = 300
"""A word in more passages than this says little, and is slow to look up."""
_QUERY_WORDS = 32
_NEARNESS = 1 / (np.arange(_QUERY_WORDS, 0, -1) + 6)
_CANDIDATES = 24
_LONGEST = 800


class Similar:
    def __init__(self, sources: Sequence[Source], words: Words) -> None:
        self._sources = sources
        self._words = words
        lines = np.diff(words.first_lines)
        steps = -(-lines // _STEP) + _MATCHED
        self._first_passages = np.append(0, steps.cumsum())
        self._files = np.arange(len(sources)).repeat(steps)
        in_file = np.arange(lines.sum()) - words.first_lines[:-1].repeat(lines)
        passages = (in_file // _STEP + self._first_passages[:-1].repeat(lines)).repeat(np.diff(words.by_line))
        self._postings = Postings.of(words.ids, passages, len(words.spellings))
        self._counts = np.diff(self._postings.bounds)
        self._rarity = np.log1p(len(self._files) / np.maximum(self._counts, 1))

    def to(self, before: slice, barred: Any) -> Iterator[Snippet]:
        """The best first. `before` has the words before the cursor, and `barred` a flag for each file."""
        query = self._words.ids[before][-_QUERY_WORDS:]
        weights = self._rarity[query] * _NEARNESS[_QUERY_WORDS - len(query) :]
        telling = self._counts[query] <= _COMMONEST
        passages, counts = self._postings.gather(query[telling])
        allowed = ~barred[self._files[passages]]
        passages, weights = passages[allowed], weights[telling].repeat(counts)[allowed]
        if not len(passages):
            return
        scores = np.bincount(passages, weights, len(self._files))
        found = np.unique(passages)
        totals = scores[found] + scores[found - 1] * 0.7
        for passage in found[np.argsort(-totals, kind="stable")[:_CANDIDATES]].tolist():
            file = self._files[passage]
            source, first = self._sources[file], (passage - int(self._first_passages[file]) - 1) * _STEP
            snippet = Snippet.of(source, max(first, 0), min(first + _SHOWN * _STEP, len(source.lines)) - 1)
            if len(snippet.text) <= _LONGEST:
                yield snippet
