"""The stage that goes through each repository's log, and cuts it into shares that the workers read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF, TEST
from fimbeam.transforms.engine import Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.git.address import Address
from fimbeam.transforms.git.log import Commit, commits, commits_after, cut_at, reformattings
from fimbeam.transforms.git.opening import opened, reaching
from fimbeam.transforms.git.repository import Repository
from fimbeam.transforms.read.curate import SNAPSHOTS
from fimbeam.transforms.read.history.people import People
from fimbeam.transforms.read.listing import STREAMS, Listing
from fimbeam.transforms.read.repositories import UNREACHABLE, Snapshot, address_in
from fimbeam.transforms.read.source import Source

SHARES = Channel("shares", Slice)
_SHARE_COMMITS = 2000
_CLONES, _CLONE_COMMITS = 4, 5000
"""Each share of a remote repository takes a clone, so it has few."""
_COMMIT_BYTES = 16 * KIB


class Logged(NamedTuple):
    hash: str
    parent: str
    time: int
    side: str
    subject: str
    fault: str
    """The reason for which the log alone rejects it."""


@dataclass(frozen=True)
class LogShare:
    """A run of one repository's commits."""

    source: Source
    commits: Sequence[Logged] = ()
    unreachable: Sequence[Reject] = ()


@dataclass(frozen=True)
class Survey:
    listing: Listing
    validation: float
    makes_test: bool
    reads_subjects: bool
    takes, gives, activity = (STREAMS,), (STREAMS, SHARES, SNAPSHOTS), "survey"
    """Streams that are no repository pass by."""

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for stored in inputs[STREAMS]:
            source = self.listing.seal.open(stored, Source)
            if source.kind != "git":
                output.send(STREAMS, inputs.key, stored)
                continue
            for share in self._shares(source, output):
                # Without the URL and the subjects, which may hold what could be guessed from a digest.
                named_by = (stored.digest, [it._replace(subject="") for it in share.commits], share.unreachable)
                sealed = self.listing.seal.store(share, output, _COMMIT_BYTES * len(share.commits), named_by)
                output.send(SHARES, Key(sealed.digest), sealed)

    def _shares(self, source: Source, output: Output) -> Iterator[LogShare]:
        file, faults = source.files[0], [source.files[0].fault]
        if not file.fault:
            address = address_in(source)
            with reaching(address, self.listing.settings.quarantine) as faults:
                log = self._log(address, source, output)
                size = max(_CLONE_COMMITS, len(log) // _CLONES + 1) if address.is_remote else _SHARE_COMMITS
                yield from (LogShare(source, log[start : start + size]) for start in range(0, len(log), size))
        if faults:
            yield LogShare(source, unreachable=[Reject(file.repo, "", UNREACHABLE, cause) for cause in faults])

    def _log(self, address: Address, source: Source, output: Output) -> list[Logged]:
        with opened(address, source.files[0].stamp, needs_history=True) as repository:
            cut = cut_at(repository, self.listing.settings.cut_off_seconds)
            log = list(self._logged(repository, cut.commit))
        output.send(SNAPSHOTS, Key("snapshots"), Snapshot(source.input, repository.tip, cut))
        output.tally.count("commits", "all", amount=len(log))
        for commit in log:
            output.tally.count("usable", TEST if commit.side == TEST else "train", amount=not commit.fault)
        return log

    def _logged(self, repository: Repository, cut: str) -> Iterator[Logged]:
        earlier = list(commits(repository, cut)) if cut else []
        later = commits_after(repository, cut)
        people = People([*earlier, *later]) if self.reads_subjects else None

        def logged(commit: Commit, side: str, fault: str) -> Logged:
            subject = people.removed(commit) if people and not fault else ""
            return Logged(commit.hash, "".join(commit.parents[:1]), commit.committed, side, subject, fault)

        # The newest are held out, since the text around a later commit's change would give an earlier one away.
        faults = _faults(repository, cut, earlier) if cut else []
        for_training = max(faults.count("") - math.ceil(faults.count("") * self.validation), 1)
        for commit, fault in zip(earlier, faults, strict=True):
            yield logged(commit, "train" if for_training > 0 else "validation", fault)
            for_training -= not fault
        cut_off = self.listing.settings.cut_off_seconds or 0
        for commit, fault in zip(later, _faults(repository, repository.tip, later), strict=True):
            is_wanted = self.makes_test and commit.written >= cut_off
            yield logged(commit, TEST, fault or ("" if is_wanted else AFTER_CUT_OFF))


def _faults(repository: Repository, tip: str, log: Sequence[Commit]) -> list[str]:
    undone = {name for commit in log for name in commit.reverted}
    reformatting = reformattings(repository, tip)

    def fault(commit: Commit) -> str:
        signs = {
            "merge_commit": len(commit.parents) > 1,
            "shallow_clone" if repository.is_shallow else "first_commit": not commit.parents,
            "bot_commit": commit.is_bots,
            "revert": commit.is_revert,
            "reverted": commit.hash in undone,
            "formatting_only": commit.hash in reformatting,
        }
        return next(filter(signs.get, signs), "")

    return list(map(fault, log))
