"""A repository's commits, and where a date cuts them."""

import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import IO, NamedTuple

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.repository import Repository, Tree, Unusable

_BOT = re.compile(r"(?i:(?<![a-z])(?:ro|ci|build|release)?bot(?![a-z])|dependabot|renovate|github.actions)|[a-z]Bot\b")
_REVERT = re.compile(r"\A\W*revert(?:s|ed|ing)?\b|^This reverts commit ", re.IGNORECASE | re.MULTILINE)
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_TRAILER = re.compile(r"-[bB]y: ([^<\n]{1,100}) <([^>\n]{1,100})>")


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    written: int
    """The author's date, in seconds. A rebase keeps it."""
    committed: int
    is_bots: bool
    is_revert: bool
    reverted: list[str]
    """The commits that its message says it undoes."""
    subject: str
    people: list[str]
    """Its author's name, and then the other names and addresses in its header and trailers."""


class Cut(NamedTuple):
    commit: str
    """The main line's last one with nothing later in its history. Empty where the repository is younger."""
    date: str
    later: int
    """The commits that may give test holes."""
    misdated: int
    """The main line's commits that are dated before the cut-off, and yet follow one that is dated after it."""


def commits(repository: Repository, *revisions: str) -> Iterator[Commit]:
    """Parents come before their children, and otherwise the older first."""
    shape = "--format=%x00%H%n%P%n%at%n%ct%n%an%n%ae%n%cn%n%ce%n%B%x00"
    with repository.stream("rev-list", "--reverse", "--author-date-order", shape, *revisions, "--") as stream:
        for record in _records(stream):
            name, parents, written, committed, *people, message = record.decode(errors="replace").split("\n", 8)
            dates = (int(date) if date.isdigit() else 0 for date in (written, committed))
            undoing = is_revert(message), _REVERTED.findall(message)
            people = list(map(sys.intern, chain(people, *_TRAILER.findall(message))))
            is_bots, subject = _is_bot(*people[:2]), subject_of(message)
            yield Commit(name, parents.split(), next(dates), next(dates), is_bots, *undoing, subject, people)


def is_revert(message: str) -> bool:
    # The pattern is slow, and few messages have the word.
    return "revert" in message.lower() and bool(_REVERT.search(message))


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()


def reformattings(repository: Repository, commit: str) -> set[str]:
    """The commits that the repository tells `git blame` to pass over."""
    entry = Tree(repository, commit).entry(".git-blame-ignore-revs")
    listed = repository.read(entry.hash, MIB).decode("latin-1") if entry and entry.is_file else ""
    return set(re.findall(r"[0-9a-f]{40,64}", listed))


def is_new_work(commit: Commit, cut_off: int) -> bool:
    """Whether a person wrote its changes after the cut-off. A first commit seems to add all that was there."""
    return len(commit.parents) == 1 and commit.written >= cut_off and not (commit.is_bots or commit.is_revert)


def cut_at(repository: Repository, cut_off: int | None) -> Cut:
    """Dates alone will not do: an old branch may be merged late, and a rebase may put old dates on new parents."""
    if cut_off is None:
        return Cut(repository.tip, date_of(repository, repository.tip), 0, 0)
    late: dict[str, Commit] = {}
    for commit in commits(repository, repository.tip):
        if not _is_dated_before(commit, cut_off) or any(parent in late for parent in commit.parents):
            late[commit.hash] = commit
    name, misdated = repository.tip, 0
    while name in late:
        misdated += _is_dated_before(late[name], cut_off)
        name = next(iter(late[name].parents), "")
    if not name and repository.is_shallow:
        raise Unusable("it is a shallow clone that does not reach back to the cut-off", "Run `git fetch --unshallow`")
    later = sum(is_new_work(commit, cut_off) for commit in late.values())
    return Cut(name, name and date_of(repository, name), later, misdated)


def date_of(repository: Repository, commit: str) -> str:
    (found,) = commits(repository, "--max-count=1", commit)
    return datetime.fromtimestamp(min(found.committed, 2**37), UTC).isoformat()


@lru_cache(4096)
def _is_bot(name: str, address: str) -> bool:
    return bool(_BOT.search(f"{name} <{address.rpartition('@')[0] or address}"))


def _is_dated_before(commit: Commit, cut_off: int) -> bool:
    return max(commit.written, commit.committed) < cut_off


def _records(stream: IO[bytes]) -> Iterator[bytes]:
    """What stands between each pair of NULs."""
    rest = b""
    while block := stream.read(MIB):
        fields = (rest + block).split(b"\0")
        whole = (len(fields) - 1) // 2 * 2
        yield from fields[1:whole:2]
        rest = b"\0".join(fields[whole:])


def commits_after(repository: Repository, cut: str) -> list[Commit]:
    """All of them, where there is no cut."""
    return list(commits(repository, repository.tip, *([f"^{cut}"] if cut else [])))
