"""The stage that reads the later commits of each repository that gets test holes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import Inputs, Key, Output
from fimbeam.transforms.git.address import address_of
from fimbeam.transforms.git.opening import explained, opened
from fimbeam.transforms.read.history.later import LaterCommits
from fimbeam.transforms.read.history.versions import Versions
from fimbeam.transforms.read.listing import INPUTS, Share
from fimbeam.transforms.read.repositories import Snapshot
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.staging.additions import COMMITS, Addition, Commits, store_additions
from fimbeam.transforms.staging.batch import Batch, Step
from fimbeam.transforms.staging.part import Part

_TASK_BYTES, _TASK_ADDITIONS = 3 * MIB, 250
Quotas = Mapping[int, tuple[Snapshot, int]]
"""By input, for those that get holes."""


def quotas(snapshots: Sequence[tuple[str, Snapshot]], holes: int, seed: int) -> Quotas:
    """The holes fall at even steps on the repositories' later commits. Each snapshot comes with its repo."""
    total = sum(snapshot.cut.later for _, snapshot in snapshots)
    first_step, reach = Draws(seed, "test").below(total), 0
    shares = {}
    for _, snapshot in snapshots if total else ():
        before, reach = reach, reach + snapshot.cut.later
        if own := (reach * holes + first_step) // total - (before * holes + first_step) // total:
            shares[snapshot.input] = snapshot, own
    return shares


@dataclass(frozen=True)
class ReadCommits:
    settings: ReadSettings
    seal: Seal
    first_steps: tuple[Step, ...]
    quotas: Quotas
    seed: int
    takes, gives, activity = (INPUTS,), (COMMITS,), "history"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for number, name in self.seal.open(inputs[INPUTS][0], Share):
            if number not in self.quotas:
                continue
            (snapshot, holes), address = self.quotas[number], address_of(name)
            assert address
            with explained(address), opened(address, snapshot.tip, needs_history=True) as repository:
                later = LaterCommits(repository, address.repo, snapshot, self.settings, holes, self.seed)
                for count, (versions, additions) in enumerate(self._handfuls(later, holes)):
                    part = Part.store(Batch(versions.documents), f"{snapshot.tip}-{count:06}", output)
                    output.send(COMMITS, Key("test"), Commits(number, part, store_additions(additions, output)))

    def _handfuls(self, later: LaterCommits, holes: int) -> Iterator[tuple[Versions, list[Addition]]]:
        versions, additions = Versions(self.first_steps), []
        for commit in later.commits:
            own = later.additions(commit, holes, versions)
            additions += own
            if not (holes := holes - sum(addition.holes for addition in own)):
                break
            if versions.size >= _TASK_BYTES or len(additions) >= _TASK_ADDITIONS:
                yield versions, additions
                versions, additions = Versions(self.first_steps), []
        if additions:
            yield versions, additions
