"""Finds the lines of each change, and rejects those that nobody would want a model to make."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fimbeam.transforms.core.change import Change, Hunk, by_commit
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.staging.batch import Batch, Record
from fimbeam.transforms.syntax.diffs import hunks_between, lines_of

_MOST_LINES, _MOST_CHARACTERS = 600, 100_000
_LAYOUT = re.compile(r",(?=\s*+[)\]}])|;$|\s++", re.MULTILINE)
_MAYBE_LAYOUT = str.maketrans("'", '"', " \t\n\f\v,;")


def compare_versions(batch: Batch, _: None) -> Batch:
    return batch.holding(record for changes in by_commit(batch.documents) for record in _judged(changes))


def _judged(changes: list[Change]) -> Iterator[Record]:
    compared = []
    for change in changes:
        try:
            compared.append(replace(change, hunks=_hunks(change)))
        except Rejection as rejection:
            yield change.rejected(rejection.reason, rejection.detail)
    lines = [line for change in compared for hunk in change.hunks for line in hunk.removed + hunk.added]
    size = sum(map(len, lines))
    is_huge = len(lines) > _MOST_LINES or size > _MOST_CHARACTERS
    excess = f"it changes {len(lines)} lines of {size} characters, limits {_MOST_LINES} and {_MOST_CHARACTERS}"
    yield from (change.rejected("huge_commit", excess) if is_huge else change for change in compared)


def _hunks(change: Change) -> list[Hunk]:
    if not change.text:
        raise Rejection("deleted_file")
    old, new = lines_of(change.old_text), lines_of(change.text)
    if not (hunks := hunks_between(old, new)):
        is_moved = change.old and change.old.path != change.path
        raise Rejection("moved_file") if is_moved else Rejection("formatting_only", "its curated text is the same")
    removed = "\n".join(line for hunk in hunks for line in hunk.removed)
    added = "\n".join(line for hunk in hunks for line in hunk.added)
    if any(stand_in in removed or stand_in in added for stand_in in change.stand_ins):
        raise Rejection("edits_secret", "a changed line holds a value that was scrubbed")
    # The first test is the quicker by far.
    is_as_long = len(removed.translate(_MAYBE_LAYOUT)) == len(added.translate(_MAYBE_LAYOUT))
    if is_as_long and _without_layout(change.old_text) == _without_layout(change.text):
        raise Rejection("formatting_only")
    return hunks


def _without_layout(text: str) -> str:
    return _LAYOUT.sub("", text).replace("'", '"')
