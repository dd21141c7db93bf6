"""Scrubs a commit as a whole: both sides of every change, and the subject, get the same stand-in for a value."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from fimbeam.transforms.core.change import Change, by_commit
from fimbeam.transforms.core.words import Replacer
from fimbeam.transforms.scrub.scrub import Replaced, scrub_document, scrub_text, unless_emptied, with_scrubbed
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.scrub.stand_ins import MARK, StandIns
from fimbeam.transforms.scrub.values import is_password
from fimbeam.transforms.staging.batch import Batch, Record


def scrub_changes(batch: Batch, settings: ScrubSettings) -> Batch:
    scrubbed = (pair for changes in by_commit(batch.documents) for pair in _scrub_commit(changes, settings))
    return with_scrubbed(batch, scrubbed, settings)


def _scrub_commit(changes: list[Change], settings: ScrubSettings) -> Iterator[tuple[Record, Replaced]]:
    stand_ins, in_subject = StandIns(), Counter[str]()
    scrubbed = [_scrub_sides(replace(change, description=""), settings, stand_ins) for change in changes]
    subject = scrub_text(changes[0].description, settings, in_subject, stand_ins)
    _, in_first_file = scrubbed[0]
    in_first_file += ((0, kind) for kind in in_subject.elements())

    # What a name gave away in one text may stand in another with nothing to mark it.
    secrets = {value.decode(): it.decode() for value, it in stand_ins.given.items() if it.startswith(MARK)}
    subject = Replacer(secrets)(subject)
    in_code = Replacer({value: it for value, it in secrets.items() if is_password(value.encode())})
    given = [it.decode() for it in stand_ins.given.values()]
    for as_read, (change, replaced) in zip(changes, scrubbed, strict=True):
        old = change.old and replace(change.old, text=in_code(change.old.text))
        change = replace(change, text=in_code(change.text), old=old, description=subject, stand_ins=given)
        yield unless_emptied(change) if as_read.text else change, replaced


def _scrub_sides(change: Change, settings: ScrubSettings, stand_ins: StandIns) -> tuple[Change, Replaced]:
    """What is listed is the side that has more, so that a secret shows whether it came or went."""
    old, in_old = scrub_document(change.old, settings, stand_ins) if change.old else (None, [])
    new, in_new = scrub_document(change, settings, stand_ins)
    return replace(new, old=old), max(in_new, in_old, key=len)
