"""The stage that reads the later commits of each repository that gets test holes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.core.shares import even_shares
from fimbeam.transforms.engine import Inputs, Key, Output
from fimbeam.transforms.git.address import Address, address_of
from fimbeam.transforms.git.opening import opened, reaching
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


def quotas(snapshots: Sequence[Snapshot], holes: int, seed: int) -> Quotas:
    """In proportion to the repositories' later commits."""
    active = [snapshot for snapshot in snapshots if snapshot.cut.later]
    weights = [snapshot.cut.later for snapshot in active]
    shares = even_shares(holes, weights, sum(weights), Draws(seed, "test"))
    return {snapshot.input: (snapshot, share) for snapshot, share in zip(active, shares, strict=True) if share}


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
            if number in self.quotas and (address := address_of(name)):
                with reaching(address, self.settings.quarantine) as faults:
                    self._read(address, *self.quotas[number], output)
                output.tally.count("unread_histories", amount=len(faults))

    def _read(self, address: Address, snapshot: Snapshot, holes: int, output: Output) -> None:
        with opened(address, snapshot.tip, needs_history=True) as repository:
            files = RepositoryFiles(repository, address.repo, snapshot.input, self.settings)
            found = LaterCommits(files, self.first_steps).additions(snapshot.cut.commit, holes, self.seed)
            for count, (additions, documents) in enumerate(_handfuls(found)):
                part = Part.store(Batch(documents), f"{snapshot.tip}-{count:06}", output)
                output.send(COMMITS, Key("test"), Commits(snapshot.input, part, store_additions(additions, output)))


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
