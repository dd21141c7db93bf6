"""Counts what the holes are like, for the index, the summary and the report."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from fimbeam.transforms.core.example import Example
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.objectives.completion.context import Context
from fimbeam.transforms.objectives.completion.objective import Drawn
from fimbeam.transforms.staging.part import Sampled
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.syntax.lines import IS_WORD

_SPACED = bytes(byte if is_word else 32 for byte, is_word in enumerate(IS_WORD))


class Profile:
    """Of one file. Its examples are counted in the tally, if there is one."""

    def __init__(self, context: Context, tally: Tally | None) -> None:
        self._context = context
        self._tally = tally
        self._middles: list[tuple[int, int]] = []

    def add(self, drawn: Drawn) -> Example:
        if self._tally is not None:
            self._tally.count("middle_tokens", str(drawn.middle_tokens))
            for trait, has in self._traits(drawn).items():
                self._tally.count("holes", trait, amount=int(has))
        self._middles.append((drawn.hole.start, drawn.hole.end))
        return drawn.example

    @property
    def sampled(self) -> Sampled:
        used = reach = 0
        for start, end in sorted(self._middles):
            used += max(end - max(start, reach), 0)
            reach = max(reach, end)
        return Sampled(len(self._middles), used)

    def _traits(self, drawn: Drawn) -> dict[str, int]:
        hole, source, piece = drawn.hole, self._context.source, drawn.example.pieces[-1]
        typed = source.data[source.lines.starts[hole.line] : hole.start]
        needed = self._context.needed(hole, (piece.byte_start, piece.byte_end))
        return {
            "examples": 1,
            "files": not self._middles,
            "partly_typed": bool(typed.strip()) and hole.kind != "empty",
            "after_dot": typed.endswith(b"."),
            "after_bracket": typed.endswith(b"("),
            "empty": hole.kind == "empty",
            "not_code": source.is_license or not source.lines.has_code[hole.line],
            "with_context": bool(drawn.snippets),
            "names_needed": len(needed),
            "names_shown": len(needed & _words_of(drawn.snippets)) if needed else 0,
        }


def _words_of(snippets: Iterable[Snippet]) -> set[bytes]:
    return set(" ".join(snippet.text for snippet in snippets).encode().translate(_SPACED).split())


def hole_counts(tally: Tally) -> dict[str, int]:
    """For the manifest. Empty for any other objective."""
    if not (counts := tally.under("holes")):
        return {}
    lengths, examples = zip(*sorted((int(n), count) for n, count in tally.under("middle_tokens").items()), strict=True)
    return counts | {"middle_tokens_p99": lengths[bisect_left(list(accumulate(examples)), 0.99 * sum(examples))]}
