"""The first two stages: inputs are listed, and large files are cut into pieces, both on workers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine import Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import split_source

INPUTS = Channel("inputs", Slice)
CONTAINERS = Channel("containers", Slice)
SOURCES = Channel("sources", Slice)
"""Each is about one batch."""
STREAMS = Channel("streams", Slice)
"""Sources that cannot be cut, and may hold many batches."""
_LISTING_TASKS = 1000


def send_inputs(inputs: Sequence[str], output: Output) -> None:
    """Inputs travel in a file, so that a million of them leave the job's graph as small as one."""
    numbered = list(enumerate(inputs))
    for first in range(min(len(inputs), _LISTING_TASKS)):
        share = msgspec.json.encode(numbered[first::_LISTING_TASKS])
        output.send(INPUTS, Key("inputs", first), output.store_bytes(share))


@dataclass(frozen=True)
class ListInputs:
    settings: ReadSettings
    output_folder: str
    run: str
    """Differs on every run, since only a new listing can show that an input has changed."""
    takes, gives, activity = (INPUTS,), (SOURCES, CONTAINERS), "list"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        (share,) = inputs[INPUTS]
        for number, name in msgspec.json.decode(share.read()):
            source = None
            for source in list_input(name, number, self.settings, skip=self.output_folder):
                digest = _send(CONTAINERS if source.container else SOURCES, source, output)
                output.tally.count("listing", amount=int(digest[:10], 16))
            if source is None:
                raise RequestError(f"{name} holds no files. On a cluster, check that every worker mounts it.")


@dataclass(frozen=True)
class SplitContainers:
    settings: ReadSettings
    takes, gives, activity = (CONTAINERS,), (SOURCES, STREAMS), "list"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for source in sources_in(inputs[CONTAINERS]):
            for piece in split_source(source, self.settings):
                _send(STREAMS if piece.streamed else SOURCES, piece, output)


def sources_in(slices: Iterable[Slice]) -> Iterator[Source]:
    return (msgspec.json.decode(piece.read(), type=Source) for piece in slices)


def _send(channel: Channel[Slice], source: Source, output: Output) -> str:
    stored = output.store_bytes(msgspec.json.encode(source), size=max(source.size, 1))
    output.send(channel, Key(stored.digest), stored)
    return stored.digest
