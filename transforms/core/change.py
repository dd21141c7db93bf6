"""What one commit did to one file. The objectives that learn from commits curate these in the place of documents."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from typing import Any, NamedTuple

from fimbeam.transforms.core.document import Document, Reject

_FIELDS = [it.name for it in fields(Document)]


class Hunk(NamedTuple):
    """A run of changed lines, without their line ends."""

    start: int
    """The number of the first removed line, from 0, or of the line before which the added ones go."""
    removed: list[str]
    added: list[str]

    @property
    def end(self) -> int:
        return self.start + len(self.removed)

    @property
    def growth(self) -> int:
        return len(self.added) - len(self.removed)


@dataclass(frozen=True, slots=True)
class Change(Document):
    """Its text is the file as the commit left it, and its description is the commit's subject."""

    commit: str = ""
    old: "Change | None" = None
    """The file before. None where the commit made it."""
    time: int = 0
    side: str = ""
    """The split that its place in the history gives it. Empty for a row of a data set."""
    tag: object = field(default_factory=object, compare=False, repr=False)
    """It stays the same object, whatever a step changes."""
    stand_ins: Collection[str] = ()
    hunks: Sequence[Hunk] = ()

    @property
    def old_text(self) -> str:
        return self.old.text if self.old else ""

    def rejected(self, reason: str, detail: str = "") -> Reject:
        return Reject(self.repo, self.path, reason, in_commit(self.commit, detail), self.language)


def paired(old: Document | Reject | None, new: Document | Reject | None, **details: Any) -> Change | Reject:
    """The change between two versions as they were read. A deleted file is kept for now, since it may hold secrets."""
    if isinstance(old, Reject) and old.reason == "empty" and isinstance(new, Document):
        old = replace(new, path=old.path, text="")
    if isinstance(new, Reject):
        return replace(new, detail=in_commit(details["commit"], new.detail))
    if isinstance(old, Reject):
        return replace(old, detail=in_commit(details["commit"], old.detail))
    before = old and _as_change(old, commit=details["commit"])
    if new is None:
        assert old
        new = replace(old, text="")
    return _as_change(new, old=before, **details)


def _as_change(document: Document, **details: Any) -> Change:
    return Change(**{name: getattr(document, name) for name in _FIELDS} | details)


def in_commit(commit: str, detail: str = "") -> str:
    """A reject's detail that names its commit."""
    is_named = not commit or detail.startswith(f"commit {commit}")
    return detail if is_named else f"commit {commit}: {detail}".removesuffix(": ")


def by_commit(documents: Iterable[Document]) -> Iterator[list[Change]]:
    """A commit's changes stand together in one batch. A row of a data set is a commit of its own."""
    changes = (document for document in documents if isinstance(document, Change))
    return (list(group) for _, group in groupby(changes, lambda it: (it.input, it.commit) if it.side else it.tag))
