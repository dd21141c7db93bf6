"""Chooses where in a commit to stop: before an edit that can be foreseen, and where none is needed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.objectives.next_edit.clues import clue_for, echoed
from fimbeam.transforms.objectives.next_edit.moment import GUESS, NO_EDIT
from fimbeam.transforms.objectives.next_edit.steps import TOKEN, CommitStep, names_in, swaps_between, tokens_in
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES

SHOWN_EDITS = 6
_RECENT_LINES = 80
"""A clue further back might not fit in the prompt."""
_MOST_OF_KIND = {"repeat": 3, "import": 2, "name": 2, "removal": 1, "echo": 1, GUESS: 1, NO_EDIT: 2}
"""For each commit, so that one long rename does not fill the data set."""
_UNIFORM_STOPS, _UNIFORM_LINES = 2, 8
_ECHOED_TOKENS = 5
_IN_WORD_RATE = 0.25


class Stop(NamedTuple):
    """A place within a step. The next edit is what is left of it."""

    step: int
    kind: str
    needed: int = 1
    """The steps before it that the prompt must show."""
    removed: int = 0
    added: int = 0
    """Its lines that are removed and added already."""
    typed: int | None = None
    """The characters of the next added line that are there, if it is begun."""
    most_lines: int | None = None


def predictable_stops(steps: Sequence[CommitStep], draws: Draws) -> list[Stop]:
    found: dict[str, list[Stop]] = {kind: [] for kind in _MOST_OF_KIND}
    for place, step in enumerate(steps):
        for stop in _stops_in(place, step, _recent(steps, place), draws):
            found[stop.kind].append(stop)
    return [stop for kind, stops in found.items() for stop in _some(stops, _MOST_OF_KIND[kind], draws)]


def uniform_stops(steps: Sequence[CommitStep], draws: Draws) -> list[Stop]:
    """At any changed line, as Zed splits a commit. An added one is partly typed."""
    stops = []
    for place, step in enumerate(steps):
        _, removed, added = step.hunk
        stops += [Stop(place, "uniform", 0, line, most_lines=_UNIFORM_LINES) for line in range(len(removed))]
        for number, line in enumerate(added):
            typed = _typed(line, 0, len(line), draws) if line.strip() else None
            stops.append(Stop(place, "uniform", 0, len(removed), number, typed, _UNIFORM_LINES))
    pauses = [_pause(place, step) for place, step in enumerate(steps)]
    return [*_some(stops, _UNIFORM_STOPS, draws), *_some(pauses, 1, draws)]


def _stops_in(place: int, step: CommitStep, recent: list[CommitStep], draws: Draws) -> Iterator[Stop]:
    _, removed, added = step.hunk
    yield _pause(place, step)
    if clue := clue_for(step, recent):
        if removed:
            yield Stop(place, *clue)
        elif begun := _begun(step, clue.kind, recent[clue.distance - 1], draws):
            yield Stop(place, *clue, 0, *begun)
    elif len(removed) == len(added) > 1 and (stop := _within(place, step)):
        yield stop
    elif step.change.language not in TEXT_LANGUAGES or not recent:
        yield from _last_line(place, step, recent, draws)


def _pause(place: int, step: CommitStep) -> Stop:
    return Stop(place, NO_EDIT, 0, len(step.hunk.removed), len(step.hunk.added))


def _begun(step: CommitStep, kind: str, earlier: CommitStep, draws: Draws) -> tuple[int, int] | None:
    """Nothing shows where a new line belongs until it is begun. Of an import, all that the clue does not give is."""
    number, line = next((number, line) for number, line in enumerate(step.hunk.added) if line.strip())
    first, last = 0, len(line) // 2
    if kind == "import":
        unknown = names_in([line]) - earlier.new_words
        ends = [token.end() for token in TOKEN.finditer(line) if token[0] in unknown]
        first, last = max(ends, default=0), max(last, *ends, 0) + 1
    typed = _typed(line, first, last, draws)
    return (number, typed) if names_in([line[typed:]]) else None


def _within(place: int, step: CommitStep) -> Stop | None:
    """Where lines in a row change alike, the first shows the way for the rest."""
    _, removed, added = step.hunk
    done = max(len(removed) - SHOWN_EDITS, 1)
    made, left = (set(swaps_between(removed[part], added[part])) for part in (slice(done), slice(done, None)))
    return Stop(place, "repeat", 0, done, done) if left and left <= made else None


def _last_line(place: int, step: CommitStep, recent: list[CommitStep], draws: Draws) -> Iterator[Stop]:
    """The end of the step's last line of words is an echo if the history has it too, and else a guess."""
    _, removed, added = step.hunk
    number = max((number for number, line in enumerate(added) if any(map(str.isalpha, line))), default=None)
    if number is None or len(added) - number > 3 or len(removed) > SHOWN_EDITS:
        return
    line = added[number]
    tokens = list(TOKEN.finditer(line))
    history = [line for earlier in recent[::-1] for line in earlier.hunk.added] + added[:number]
    known = echoed([token[0] for token in tokens], tokens_in(history))
    start = tokens[-known].start() if known else len(line)
    if known >= _ECHOED_TOKENS and names_in([line[start:]]):
        typed = _typed(line, start, tokens[-_ECHOED_TOKENS].start() + 1, draws)
        yield Stop(place, "echo", len(recent), len(removed), number, typed)
    elif (typed := _typed(line, len(line) // 2, len(line) - 1, draws)) < len(line):
        yield Stop(place, GUESS, 0, len(removed), number, typed)


def _typed(line: str, first: int, last: int, draws: Draws) -> int:
    """Where the typing pauses: after a token, or now and then within a word, and if it can be between these two."""
    tokens = [token for token in TOKEN.finditer(line) if token.end() >= first]
    token = draws.choice([token for token in tokens if token.end() <= last] or tokens[:1] or [None])
    if token is None:
        return len(line)
    may_break = token.start() >= first and len(token[0]) > 3
    return token.start() + 2 if may_break and draws.chance(_IN_WORD_RATE) else token.end()


def _recent(steps: Sequence[CommitStep], place: int) -> list[CommitStep]:
    """The latest first. One place in the prompt is left for the typing."""
    recent, lines = [], 0
    for step in steps[max(place - SHOWN_EDITS + 1, 0) : place][::-1]:
        if (lines := lines + len(step.hunk.removed) + len(step.hunk.added)) > _RECENT_LINES:
            break
        recent.append(step)
    return recent


def _some(stops: list[Stop], count: int, draws: Draws) -> list[Stop]:
    return [stops.pop(draws.below(len(stops))) for _ in range(min(count, len(stops)))]
