"""Every model's figures, over the holes that all of them answered."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fimbeam.pipeline.evaluation.answers import Answer, Form
from fimbeam.pipeline.evaluation.comparison import Group, compare, sentence
from fimbeam.pipeline.evaluation.edits import EDITS
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.holes import Hole
from fimbeam.pipeline.evaluation.metrics import HOLES, Marks, shares
from fimbeam.transforms.core.errors import RequestError, counted

_FORMS = {
    "prefix": "has no fill-in-the-middle sentinels, so it saw the prefix alone: no suffix and no other file",
    "text": "has another tokenizer with the same sentinels, so it got the text of the prompts",
}

Scores = dict[str, Any]
"""What `--json` prints."""


class Entry(NamedTuple):
    """One model's answers."""

    name: str
    answers: Mapping[str, Answer]
    path: str
    """Of the file that holds them."""
    form: Form | None
    notes: Sequence[str] = ()

    def has_answered(self, hole: Hole) -> bool:
        return hole.id in self.answers and not self.answers[hole.id].left_out


def common_holes(held_out: HeldOut, entries: Sequence[Entry]) -> list[Hole]:
    holes = [hole for hole in held_out.holes if all(entry.has_answered(hole) for entry in entries)]
    if not holes:
        reasons = (reason for entry in entries for reason in _left_out(entry, held_out))
        raise RequestError(f"No example is left to score. {' '.join(reasons)}")
    return holes


def score(held_out: HeldOut, holes: Sequence[Hole], entries: Sequence[Entry]) -> Scores:
    scoring, groups = EDITS if held_out.has_edits else HOLES, [hole.group for hole in holes]

    def figures(name: str, own: Sequence[Marks]) -> dict[str, Any]:
        by_language = _figures_by([hole.language or "unknown" for hole in holes], own)
        by_kind = _figures_by([hole.kind for hole in holes], own)
        return {"name": name, **_figures(own), "by_language": by_language, "by_kind": by_kind}

    def comparison(name: str, own: Sequence[Marks], other: str, others: Sequence[Marks]) -> dict[str, Any]:
        differences = {metric: compare(*_gains(others, own, metric, groups)) for metric in scoring.compared}
        return {
            "against": other,
            **{metric: difference._asdict() for metric, difference in differences.items()},
            "sentence": sentence(name, other, differences["exact_match"], len(set(groups)), held_out.unit),
        }

    marked = [[scoring.marks(hole, entry.answers[hole.id]) for hole in holes] for entry in entries]
    results = [
        {
            **figures(entry.name, own),
            "unanswered": sum(not entry.has_answered(hole) for hole in held_out.holes),
            "prompt": entry.form,
            "comparison": comparison(entry.name, own, entries[0].name, marked[0]) if number else None,
            "predictions": entry.path,
            "notes": [*_notes(entry), *_left_out(entry, held_out)],
        }
        for number, (entry, own) in enumerate(zip(entries, marked, strict=True))
    ]
    scores = {
        "results": results,
        "split": held_out.split,
        "resampled_by": held_out.unit,
        "groups": len(set(groups)),
        "token_limit": held_out.token_limit,
    }
    if scoring.baseline:
        idle = [scoring.marks(hole, Answer(hole.id, "")) for hole in holes]
        scores["baseline"] = figures(scoring.baseline, idle)
        for entry, result, own in zip(entries, results, marked, strict=True):
            result["against_baseline"] = comparison(entry.name, own, scoring.baseline, idle)
    return scores


def titles_of(scores: Scores) -> Mapping[str, str]:
    return (EDITS if "baseline" in scores else HOLES).titles


def _figures(marked: Sequence[Marks]) -> dict[str, Any]:
    return {"examples": len(marked), **shares(marked)}


def _figures_by(names: Sequence[str], marked: Sequence[Marks]) -> dict[str, Any]:
    """The commonest first."""
    named = defaultdict(list)
    for name, mark in zip(names, marked, strict=True):
        named[name].append(mark)
    return {name: _figures(named[name]) for name in sorted(named, key=lambda name: (-len(named[name]), name))}


def _gains(
    first: Sequence[Marks], later: Sequence[Marks], metric: str, groups: Sequence[Group]
) -> tuple[list[float], list[Group]]:
    """For the holes that can earn the mark, with their groups."""
    gains, earning = [], []
    for before, after, group in zip(first, later, groups, strict=True):
        if (old := before[metric]) and (new := after[metric]) and new.possible:
            gains.append(new.earned - old.earned)
            earning.append(group)
    return gains, earning


def _notes(entry: Entry) -> Iterator[str]:
    if entry.form in _FORMS:
        yield f"{entry.name} {_FORMS[entry.form]}."
    yield from entry.notes


def _left_out(entry: Entry, held_out: HeldOut) -> Iterator[str]:
    wordings = {
        "too_long": f"too long for the context of {entry.name}, with {held_out.token_limit:,} tokens to write",
        "not_text": f"for which {entry.name} wrote bytes that are not UTF-8, which its server cannot send",
        "no_text_form": f"with no text form, and so no answer from {entry.name}",
    }
    answers = (entry.answers.get(hole.id) for hole in held_out.holes)
    counts = Counter[str | None](answer.left_out if answer else "no_text_form" for answer in answers)
    for reason, wording in wordings.items():
        if count := counts[reason]:
            yield f"Left out for every model: {counted(count, 'example')} {wording}."
