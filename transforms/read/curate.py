"""The stages that read sources, run the steps that they are given on each batch, and stage it as a part."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from fimbeam.transforms.engine import Channel, Inputs, Key, Memo, Output, Slice
from fimbeam.transforms.read.listing import SOURCES, STREAMS
from fimbeam.transforms.read.repositories import Snapshot
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import read_source
from fimbeam.transforms.staging.batch import Batch, Step, batches, run_steps
from fimbeam.transforms.staging.part import PARTS, Part, count_rejects

UNPACKED = Channel("unpacked", Part)
"""Parts that have been through the first steps."""
SNAPSHOTS = Channel("snapshots", Snapshot)


@dataclass(frozen=True)
class Unpack:
    """For a stream that only one worker can read: runs the first steps, and leaves the rest to all the workers."""

    settings: ReadSettings
    seal: Seal
    first_steps: tuple[Step, ...]
    memo: Memo = field(repr=False)
    takes, gives, activity = (STREAMS,), (UNPACKED, SNAPSHOTS), "unpack"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        read = _read(inputs[STREAMS], self.seal, self.settings, self.settings.batch_bytes, output)
        for number, batch in enumerate(read):
            part = Part.store(run_steps(self.first_steps, batch, self.memo), f"{output.name}-{number}", output)
            output.send(UNPACKED, part.key, part)


@dataclass(frozen=True)
class Curate:
    settings: ReadSettings
    seal: Seal
    first_steps: tuple[Step, ...]
    last_steps: tuple[Step, ...]
    memo: Memo = field(repr=False)
    takes, gives, activity = (SOURCES, UNPACKED), (PARTS,), "curate"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        read = _read(inputs[SOURCES], self.seal, self.settings, 2 * self.settings.batch_bytes, output)
        begun = (run_steps(self.first_steps, batch, self.memo) for batch in read)
        unpacked = (part.batch(output.tally) for part in inputs[UNPACKED])
        for number, batch in enumerate(chain(begun, unpacked)):
            send_part(run_steps(self.last_steps, batch, self.memo), f"{output.name}-{number}", output)


def _read(sources: Iterable[Slice], seal: Seal, settings: ReadSettings, limit: int, output: Output) -> Iterator[Batch]:
    tally, note = output.tally, partial(output.send, SNAPSHOTS, Key("snapshots"))
    records = (record for stored in sources for record in read_source(seal.open(stored, Source), settings, note))
    unread = batches(records, limit, tally)
    while True:
        with tally.timing("read"):
            batch = next(unread, None)
        if batch is None:
            return
        tally.count("funnel", "read", amount=len(batch.rejects))
        tally.count("curated_before", amount=sum(bool(document.split) for document in batch.documents))
        yield batch


def send_part(batch: Batch, name: str, output: Output) -> None:
    part = Part.store(batch, name, output)
    output.send(PARTS, part.key, part)
    tally, documents = batch.tally, batch.documents
    count_rejects(batch.rejects, tally)
    tally.count("read", amount=len(documents) + len(batch.rejects))
    tally.count("staged", "parts")
    tally.count("staged", "files", amount=len(documents))
    tally.count("staged", "replacements", amount=len(batch.replacements))
    tally.count("staged", "curated_before", amount=sum(bool(document.split) for document in documents))
    for document in documents:
        for name, value in document.columns.items():
            tally.count("columns", name, type(value).__name__)
