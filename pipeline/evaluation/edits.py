"""How a rewritten region is marked. Most of it is copied, so only the change counts."""

from collections import Counter

from rapidfuzz.distance import Indel

from fimbeam.pipeline.evaluation.answers import Answer
from fimbeam.pipeline.evaluation.holes import Hole, Region
from fimbeam.pipeline.evaluation.metrics import Mark, Marks, Scoring

_NO_SUGGESTION = ("", "NO_EDITS")


def marks(hole: Hole, answer: Answer) -> Marks:
    assert hole.region
    before, wanted, written = lines(hole.region.before), lines(hole.region.after), suggested(hole.region, answer)
    needs_edit = wanted != before
    return {
        "exact_match": Mark(written == wanted),
        "exact_edit": Mark(needs_edit and written == wanted, needs_edit),
        "line_f1": Mark(_f1(_changed(before, written), _changed(before, wanted)), needs_edit),
        "false_edits": Mark(not needs_edit and written != before, not needs_edit),
        "stopped": None if answer.stopped is None else Mark(answer.stopped),
    }


def suggested(region: Region, answer: Answer) -> list[str]:
    """The region's lines as the answer would leave them."""
    text = region.code_in((answer.completion or "").replace("\r\n", "\n"))
    return lines(region.before if text.strip() in _NO_SUGGESTION else text)


def lines(text: str) -> list[str]:
    """Without blanks at their ends, and without the empty ones at the text's."""
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _changed(before: list[str], after: list[str]) -> Counter[tuple[str, str]]:
    steps = Indel.editops(before, after)
    return Counter((it.tag, after[it.dest_pos] if it.tag == "insert" else before[it.src_pos]) for it in steps)


def _f1(made: Counter[tuple[str, str]], wanted: Counter[tuple[str, str]]) -> float:
    return 2 * (made & wanted).total() / max(made.total() + wanted.total(), 1)


EDITS = Scoring(
    titles={
        "exact_match": "exact",
        "exact_edit": "exact edit",
        "line_f1": "line F1",
        "false_edits": "false edits",
        "stopped": "stops",
    },
    marks=marks,
    compared=("exact_match", "exact_edit", "line_f1"),
    baseline="changing nothing",
)
