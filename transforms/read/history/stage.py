"""The stage that reads the later commits of each repository that gets test holes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import Inputs, Key, Output
from fimbeam.transforms.git.address import address_of
from fimbeam.transforms.git.opening import explained, opened
from fimbeam.transforms.read.history.later import LaterCommits
from fimbeam.transforms.read.listing import INPUTS, Share
from fimbeam.transforms.read.repositories import Snapshot
from fimbeam.transforms.read.repository_files import RepositoryFiles
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.staging.additions import COMMITS, Addition, Commits, store_additions
from fimbeam.transforms.staging.batch import Batch, Step
from fimbeam.transforms.staging.part import Part

_TASK_BYTES, _TASK_ADDITIONS = 2 * MIB, 250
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
                files = RepositoryFiles(repository, address.repo, number, self.settings)
                found = LaterCommits(files, self.first_steps).additions(snapshot.cut.commit, holes, self.seed)
                for count, (additions, documents) in enumerate(_handfuls(found)):
                    part = Part.store(Batch(documents), f"{snapshot.tip}-{count:06}", output)
                    output.send(COMMITS, Key("test"), Commits(number, part, store_additions(additions, output)))


def _handfuls(found: Iterable[tuple[Addition, list[Document]]]) -> Iterator[tuple[list[Addition], list[Document]]]:
    """What one task takes, with each version of a file once."""
    additions: list[Addition] = []
    versions: dict[str, Document] = {}
    for addition, documents in found:
        additions.append(addition)
        versions |= {document.id: document for document in documents}
        if len(additions) >= _TASK_ADDITIONS or sum(len(it.text) for it in versions.values()) >= _TASK_BYTES:
            yield additions, list(versions.values())
            additions, versions = [], {}
    if additions:
        yield additions, list(versions.values())
