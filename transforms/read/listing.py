"""The first two stages: inputs are listed, and large files are cut into pieces, both on workers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import xxhash

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine import Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.git.address import without_credentials
from fimbeam.transforms.read.changes import changed
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.inputs import list_files, list_input
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source
from fimbeam.transforms.read.sources import split_source
from fimbeam.transforms.storage.hub import is_on_hub
from fimbeam.transforms.syntax.languages import language_of, needs_text

INPUTS = Channel("inputs", Slice)
CONTAINERS = Channel("containers", Slice)
SOURCES = Channel("sources", Slice)
"""Each is about one batch."""
STREAMS = Channel("streams", Slice)
"""Sources that cannot be cut, and may hold many batches."""
_LISTING_TASKS = 1000
Share = list[tuple[int, str]]
"""One task's inputs, with their numbers."""


@dataclass(frozen=True)
class Listing:
    settings: ReadSettings
    output_folder: str
    seal: Seal
    run: str
    """Differs on every run: only a new listing shows that an input has changed, and no run can open another's."""

    def send(self, channel: Channel[Slice], source: Source, output: Output) -> str:
        named_by = (source.input, *source.files[0][1:]) if source.kind == "git" else None
        stored = self.seal.store(source.as_stored(), output, max(source.size, 1), named_by)
        output.send(channel, Key(stored.digest), stored)
        return stored.digest


def send_inputs(inputs: Sequence[str], seal: Seal, output: Output) -> None:
    """Inputs travel in a file, so that a million of them leave the job's graph as small as one."""
    numbered = list(enumerate(inputs))
    for first in range(min(len(inputs), _LISTING_TASKS)):
        share = numbered[first::_LISTING_TASKS]
        named_by = [(number, without_credentials(name)) for number, name in share]
        output.send(INPUTS, Key("inputs", first), seal.store(share, output, named_by=named_by))


@dataclass(frozen=True)
class ListInputs:
    listing: Listing
    takes, gives, activity = (INPUTS,), (SOURCES, CONTAINERS), "list"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        listing = self.listing
        for number, name in listing.seal.open(inputs[INPUTS][0], Share):
            source = None
            for source in list_input(name, number, listing.settings, listing.output_folder):
                digest = listing.send(CONTAINERS if source.container else SOURCES, source, output)
                output.tally.count("listing", amount=int(digest[:10], 16))
                files = () if source.kind == "git" or is_on_hub(name) else source.files
                output.tally.count("listed", str(inputs.key.bucket), amount=_checksum(files))
            if source is None:
                raise RequestError(f"{name} holds no files. On a cluster, check that every worker mounts it.")


@dataclass(frozen=True)
class ListAgain:
    """A folder that was away during the first listing left no trace in it. Only a second one can show that."""

    listing: Listing
    checksums: Mapping[str, int]
    """Of the first, by task."""
    takes, gives, activity = (INPUTS,), (), "recheck"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        listing = self.listing
        names = [name for _, name in listing.seal.open(inputs[INPUTS][0], Share)]
        culprit = without_credentials(names[0]) + " or another input" * (len(names) > 1)
        try:
            checksum = sum(_checksum(list_files(name, listing.settings, listing.output_folder)) for name in names)
        except RequestError as error:
            raise changed(culprit, "vanished or changed") from error
        if checksum != self.checksums[str(inputs.key.bucket)]:
            raise changed(culprit, "gained or lost files")


@dataclass(frozen=True)
class SplitContainers:
    listing: Listing
    takes, gives, activity = (CONTAINERS,), (SOURCES, STREAMS), "list"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for stored in inputs[CONTAINERS]:
            for piece in split_source(self.listing.seal.open(stored, Source), self.listing.settings):
                self.listing.send(STREAMS if piece.streamed else SOURCES, piece, output)


def _checksum(files: Iterable[File]) -> int:
    """Of the names of the files that may be read. A swap file or a log may come and go."""
    read = (it for it in files if language_of(it.path) or needs_text(it.path) or container_kind(it.path))
    return sum(xxhash.xxh32_intdigest(file.location + file.fault.encode()) for file in read)
