"""The page with the scores and the examples where the models differ."""

from collections.abc import Sequence
from functools import cache
from importlib import resources
from itertools import chain, zip_longest
from typing import NamedTuple

import jinja2
from rapidfuzz.distance import Prefix

from fimbeam.pipeline.evaluation.answers import Answer
from fimbeam.pipeline.evaluation.edits import lines, suggested
from fimbeam.pipeline.evaluation.holes import Hole
from fimbeam.pipeline.evaluation.metrics import normal
from fimbeam.pipeline.evaluation.scores import Entry, Scores, titles_of
from fimbeam.pipeline.evaluation.summary import baselines, extent, labelled, percent, verdicts
from fimbeam.pipeline.inspection.excerpts import shortened
from fimbeam.transforms.core.errors import printable
from fimbeam.transforms.syntax.diffs import hunks_between, unified

_EXAMPLES, _ROWS = 100, 20
_LINES_BEFORE, _LINES_AFTER, _ANSWER_LINES = 8, 3, 12
_CHARACTERS = 800


class Shown(NamedTuple):
    """An answer, parted where it leaves the middle."""

    agreeing: str
    rest: str
    is_right: bool
    ran_on: bool


def page(scores: Scores, holes: Sequence[Hole], entries: Sequence[Entry]) -> str:
    telling = _telling(holes, entries)
    examples = [(hole, [_shown(hole, entry) for entry in entries]) for hole in telling[:_EXAMPLES]]
    return _template().render(
        results=scores["results"],
        extent=extent(scores),
        titles=titles_of(scores),
        baselines=baselines(scores),
        verdicts=verdicts(scores),
        most_rows=_ROWS,
        examples=examples,
        telling=len(telling),
    )


def _telling(holes: Sequence[Hole], entries: Sequence[Entry]) -> list[Hole]:
    """First those that only some models got right, with each outcome in turn. A single model's are its misses."""
    by_outcome: dict[tuple[bool, ...], list[Hole]] = {}
    all_wrong = []
    for hole in holes:
        written = [_written(hole, entry.answers[hole.id]) for entry in entries]
        outcome = tuple(text == _wanted(hole) for text in written)
        if any(outcome) and not all(outcome):
            by_outcome.setdefault(outcome, []).append(hole)
        elif not any(outcome) and (len(set(written)) > 1 or len(entries) == 1):
            all_wrong.append(hole)
    return [*filter(None, chain.from_iterable(zip_longest(*by_outcome.values()))), *all_wrong]


def _shown(hole: Hole, entry: Entry) -> Shown:
    answer = entry.answers[hole.id]
    written, wanted = _written(hole, answer), _wanted(hole)
    text = _head(written if hole.region else answer.completion or "", _ANSWER_LINES)
    agreeing = text[: Prefix.similarity(text, wanted)]
    return Shown(agreeing, text.removeprefix(agreeing), written == wanted, answer.stopped is False)


def _written(hole: Hole, answer: Answer) -> str:
    """Of a region, only what the answer changes, as a diff without its first header."""
    if not hole.region:
        return normal(answer.completion or "")
    before = lines(hole.region.before)
    diff = unified(hunks_between(before, suggested(hole.region, answer)), before)
    return diff.partition("\n")[2]


def _wanted(hole: Hole) -> str:
    return _written(hole, Answer(hole.id, hole.middle))


def _head(text: str, count: int) -> str:
    text = text.replace("\r\n", "\n")
    head = "\n".join(text[:_CHARACTERS].split("\n")[:count])
    return head + " …" * (head != text)


def _tail(text: str) -> str:
    return "\n".join(text[-_CHARACTERS:].replace("\r\n", "\n").split("\n")[-_LINES_BEFORE:])


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
        finalize=lambda value: printable(str(value)),
    )
    environment.filters |= {
        "n": "{:,}".format,
        "percent": percent,
        "labelled": labelled,
        "shortened": lambda segments: shortened(segments, _LINES_AFTER),
        "before": _tail,
        "middle": lambda text: _head(text, _ANSWER_LINES),
        "after": lambda text: _head(text, _LINES_AFTER),
    }
    return environment.from_string(resources.files(__package__).joinpath("page.html.jinja").read_text("utf-8"))
