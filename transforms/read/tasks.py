"""The first two steps: inputs are listed, and large files are cut into pieces, both on workers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import xxhash

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import split_source

_LISTING_TASKS = 1000


def put_inputs(inputs: Sequence[str], output: Output) -> None:
    """Inputs travel in a file, so that a million of them leave the job's graph as small as one."""
    for first in range(min(len(inputs), _LISTING_TASKS)):
        numbers = range(first, len(inputs), _LISTING_TASKS)
        output.put(f"input/{first}", "inputs", pa.table({"number": numbers, "input": [inputs[n] for n in numbers]}))


@dataclass(frozen=True)
class ListInputs:
    settings: ReadSettings
    output_folder: str
    run: str
    """Differs on every run, since only a new listing can show that an input has changed."""

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("list"):
            for number, name in zip(*slices[0].table().to_pydict().values(), strict=True):
                source = None
                for source in list_input(name, number, self.settings, skip=self.output_folder):
                    digest = _put("container" if source.container else "source", source, output)
                    output.tally.count("listing", int(digest[:10], 16))
                if source is None:
                    raise RequestError(f"{name} holds no files. On a cluster, check that every worker mounts it.")


@dataclass(frozen=True)
class SplitContainers:
    settings: ReadSettings

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("list"):
            for source in sources_in(slices):
                for piece in split_source(source, self.settings):
                    _put("stream" if piece.streamed else "source", piece, output)


def sources_in(slices: Iterable[Slice]) -> Iterator[Source]:
    return (msgspec.json.decode(piece.table()["source"][0].as_py(), type=Source) for piece in slices)


def _put(kind: str, source: Source, output: Output) -> str:
    encoded = msgspec.json.encode(source)
    digest = xxhash.xxh3_128_hexdigest(encoded)
    output.put(f"{kind}/{digest}", "sources", pa.table({"source": [encoded]}), size=max(source.size, 1))
    return digest
