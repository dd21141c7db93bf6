"""Counts what the holes are like, for the index, the summary and the report."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from fimbeam.transforms.core.example import Example
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.objectives.completion.maker import Made
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.staging.part import Sampled
from fimbeam.transforms.syntax.lines import IS_WORD

_SPACED = bytes(byte if is_word else 32 for byte, is_word in enumerate(IS_WORD))


class Traits(NamedTuple):
    examples: int
    partly_typed: bool
    after_dot: bool
    after_bracket: bool
    empty: bool
    not_code: bool
    with_context: bool
    names_needed: int
    names_shown: int


class Profile:
    """Of one group. Files are known by their numbers in it."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._middles: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._traits: list[Traits] = []
        self._lengths: Counter[int] = Counter()
        self.tokens: Counter[int] = Counter()

    def add(self, made: Made) -> Example:
        file, hole = made.draft.file, made.draft.hole
        self._middles[file].append((hole.start, hole.end))
        self._traits.append(_traits(self._sources[file], made))
        self._lengths[len(made.draft.middle)] += 1
        self.tokens[file] += len(made.example.input_ids)
        return made.example

    def sampled(self, file: int) -> Sampled:
        middles, used, reach = self._middles.get(file, []), 0, 0
        for start, end in sorted(middles):
            used += max(end - max(start, reach), 0)
            reach = max(reach, end)
        return Sampled(len(middles), used)

    def count(self, tally: Tally) -> None:
        for name, values in zip(Traits._fields, zip(*self._traits, strict=True), strict=False):
            tally.count("holes", name, amount=sum(values))
        for length, examples in self._lengths.items():
            tally.count("middle_tokens", str(length), amount=examples)
        if self._middles:
            tally.count("holes", "files", amount=len(self._middles))


def _traits(source: Source, made: Made) -> Traits:
    hole = made.draft.hole
    typed = source.typed(hole.line, hole.start)
    return Traits(
        examples=1,
        partly_typed=bool(typed.strip()) and hole.kind != "empty",
        after_dot=typed.endswith(b"."),
        after_bracket=typed.endswith(b"("),
        empty=hole.kind == "empty",
        not_code=source.is_license or not source.lines.has_code[hole.line],
        with_context=bool(made.snippets),
        names_needed=len(made.needed),
        names_shown=len(made.needed & _words_of(made.snippets)) if made.needed else 0,
    )


def _words_of(snippets: Iterable[Snippet]) -> set[bytes]:
    return set(" ".join(snippet.text for snippet in snippets).encode().translate(_SPACED).split())


def hole_counts(tally: Tally) -> dict[str, int]:
    """For the manifest. Empty for any other objective."""
    if not (counts := tally.under("holes")):
        return {}
    lengths, examples = zip(*sorted((int(n), count) for n, count in tally.under("middle_tokens").items()), strict=True)
    return counts | {"middle_tokens_p99": lengths[bisect_left(list(accumulate(examples)), 0.99 * sum(examples))]}
