"""How one answer is marked, and how marks add up to shares."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from fimbeam.pipeline.evaluation.answers import Answer
from fimbeam.pipeline.evaluation.holes import Hole


class Mark(NamedTuple):
    earned: float
    possible: int = 1


Marks = dict[str, Mark | None]
"""By metric. None where it is not known."""


class Scoring(NamedTuple):
    titles: Mapping[str, str]
    """Every metric, with its heading in a table."""
    marks: Callable[[Hole, Answer], Marks]
    compared: tuple[str, ...]
    baseline: str = ""
    """The name of a model that suggests nothing, where that is worth beating."""


def marks(hole: Hole, answer: Answer) -> Marks:
    written, wanted = normal(answer.completion or ""), normal(hole.middle)
    return {
        "exact_match": Mark(written == wanted),
        "first_line_match": Mark(_first_lines_agree(written, wanted)),
        "edit_similarity": Mark(Levenshtein.normalized_similarity(written, wanted)),
        "characters_saved": Mark(Prefix.similarity(written, wanted), len(wanted)),
        "stopped": None if answer.stopped is None else Mark(answer.stopped),
        "rightly_empty": Mark(0, 0) if wanted else Mark(not written),
    }


def shares(marked: Sequence[Marks]) -> dict[str, float | None]:
    """By metric. None where a mark is not known, or no hole could earn one."""
    return {metric: _share([it[metric] for it in marked]) for metric in marked[0]}


def normal(text: str) -> str:
    """Without what nobody would mend after accepting it: the style of line ends, and one last line end or blanks."""
    return text.replace("\r\n", "\n").removesuffix("\n").rstrip(" \t")


def _first_lines_agree(written: str, wanted: str) -> bool:
    """Up to the middle's first line that is not blank."""
    ours, theirs = ([line.rstrip() for line in text.split("\n")] for text in (wanted, written))
    count = next((number for number, line in enumerate(ours, 1) if line), 1)
    return ours[:count] == theirs[:count]


def _share(marked: list[Mark | None]) -> float | None:
    known = [mark for mark in marked if mark is not None]
    possible = sum(mark.possible for mark in known)
    return sum(mark.earned for mark in known) / possible if possible and len(known) == len(marked) else None


HOLES = Scoring(
    titles={
        "exact_match": "exact",
        "first_line_match": "first line",
        "edit_similarity": "similarity",
        "characters_saved": "saved",
        "stopped": "stops",
        "rightly_empty": "rightly empty",
    },
    marks=marks,
    compared=("exact_match", "first_line_match", "edit_similarity"),
)
