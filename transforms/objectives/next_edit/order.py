"""Puts a commit's hunks in an order in which a person might have made them.

Definitions come before their uses, code before its tests and prose, and an import just after its first use.
"""

import re
from collections import Counter
from collections.abc import Iterator

from fimbeam.transforms.core.change import Change, Hunk
from fimbeam.transforms.objectives.next_edit.steps import CommitStep
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES

_TEST = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|testdata|examples?)(?:[/_.-]|$)|[a-z](?:Tests?|Spec)\.")
_SITTING_LINES = 20
"""A longer insertion is several edits."""


def ordered(commit: list[Change]) -> list[CommitStep]:
    files = [[CommitStep(change, *pair) for pair in enumerate(_sittings(change))] for change in commit]
    mentions = Counter(word for steps in files for word in set().union(*(step.words for step in steps)))

    def rank(steps: list[CommitStep]) -> tuple[object, ...]:
        path, lent = steps[0].change.path, sum(mentions[name] - 1 for step in steps for name in step.defined)
        return steps[0].change.language in TEXT_LANGUAGES, bool(_TEST.search(path)), -lent, path

    return [step for steps in sorted(files, key=rank) for step in _in_file(steps)]


def _in_file(steps: list[CommitStep]) -> list[CommitStep]:
    """From the top, but a changed definition before the steps that mention it."""
    code = [step for step in steps if not step.is_import]
    mentions = Counter(word for step in code for word in step.words)
    code.sort(key=lambda step: not (step.hunk.removed and any(mentions[name] > 1 for name in step.defined)))
    return _with_imports(code, steps)


def _with_imports(code: list[CommitStep], steps: list[CommitStep]) -> list[CommitStep]:
    """A new one follows the first use of its name, and an old one the last. In a new file they are typed first."""
    places = {step: float(place) for place, step in enumerate(code)}
    for step in (step for step in steps if step.is_import):
        users = [place for place, other in enumerate(code) if step.new_words & other.new_words]
        losers = [place for place, other in enumerate(code) if step.lost_words & other.lost_words]
        is_first = not step.change.old_text or (step.new_words and step.lost_words) or not (users or losers)
        places[step] = -1 if is_first else (users or losers[::-1])[0] + 0.5
    return sorted(places, key=places.__getitem__)


def _sittings(change: Change) -> Iterator[Hunk]:
    """A long insertion is cut after a blank line, or else anywhere."""
    for start, removed, added in change.hunks:
        while len(added) > _SITTING_LINES >= 4 * len(removed):
            size = next((at for at in range(_SITTING_LINES, 4, -1) if not added[at - 1].strip()), _SITTING_LINES)
            yield Hunk(start, removed, added[:size])
            start, removed, added = start + len(removed), [], added[size:]
        yield Hunk(start, removed, added)
