"""A seeded sample of the inputs, bounded in bytes. Each record comes with the number of records that it stands for.

Files are drawn from all over a tree, and rows from all over a plain JSON Lines file, a Parquet file or a zip archive.
A compressed stream, another form of JSON or a tar archive can only be read from its start. A repository is read whole.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.read import parquet
from fimbeam.transforms.read.containers import Damage, codec_of, open_container, unpacking
from fimbeam.transforms.read.documents import screen
from fimbeam.transforms.read.jsonl import has_lines
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import LEAST_WEIGHT, File, Source
from fimbeam.transforms.read.sources import read_source, split_source

T = TypeVar("T")
Weighted = Iterator[tuple[Document | Reject, float]]
_CONTAINERS = 32
_PIECES = 64
_WINDOW = 64 * KIB
_PROBE = 4 * MIB
_LISTED_FILES = 50_000
"""Half of them are more than a sample can take."""


def spread(items: Sequence[T], sizes: Sequence[float], count: float, draws: Draws) -> list[tuple[T, float]]:
    """About `count` items at even steps along their sizes, each with the inverse of its chance of being drawn."""
    if len(items) <= count:
        return [(item, 1.0) for item in items]
    ends = np.cumsum(sizes)
    step = ends[-1] / count
    drawn = np.unique(ends.searchsorted(np.arange(draws.uniform() * step, ends[-1], step), "right"))
    return [(items[at], max(1.0, step / sizes[at])) for at in drawn if at < len(items)]


class Sampler:
    def __init__(self, sources: Iterable[Source], settings: ReadSettings, budget: int, seed: int) -> None:
        self._settings = settings
        self._draws = Draws(seed, "dry run")
        containers, listed, self._weight = _thinned(sources, Draws(seed, "dry run", "listing"))
        files = [(0 if screen(file, settings) else file.size, number, file) for number, file in listed]
        # In order of size, so that large files and small ones get their due.
        self._files = sorted(files, key=lambda entry: entry[0])
        stored = [max(source.size, 1) for source in containers]
        count = max(_CONTAINERS, len(containers) * budget / max(sum(stored), 1))
        drawn = spread(containers, stored, count, self._draws)
        self._containers = [(list(self._pieces(source)), weight) for source, weight in drawn]
        size = self._weight * sum(max(size, LEAST_WEIGHT) for size, *_ in files)
        size += sum(piece.size * weight for pieces, weight in self._containers for piece in pieces)
        self.share = min(1.0, budget / max(size, 1))
        self.heads_only = False
        """Whether, of some stream, only the start was read."""

    def records(self) -> Weighted:
        count = max(1, len(self._files) * self._weight * self.share)
        for (_, number, file), weight in spread(self._files, [1] * len(self._files), count, self._draws):
            source = Source(kind="files", input=number, size=file.size, files=(file,))
            yield from self._read(source, self._weight * weight)
        for pieces, weight in self._containers:
            count = max(1, _PIECES // len(self._containers))
            sizes = [max(piece.size, 1) for piece in pieces]
            for piece, more in spread(pieces, sizes, max(count, 2 * len(pieces) * self.share * weight), self._draws):
                yield from self._part(piece, weight * more)

    def _pieces(self, source: Source) -> Iterator[Source]:
        """With their sizes unpacked. Splitting JSON Lines would read all of it."""
        if source.kind in ("parquet", "zip"):
            yield from split_source(source, replace(self._settings, batch_bytes=MIB))
        elif source.kind == "arrow":
            yield replace(source, streamed=True)
        else:
            yield source if source.kind == "git" else _unpacked(source, self._settings)

    def _part(self, piece: Source, weight: float) -> Weighted:
        share = weight * self.share
        if share >= 1 or not piece.size or (piece.kind in ("parquet", "zip", "git") and piece.stop is None):
            yield from self._read(piece, weight)
        elif piece.kind in ("parquet", "zip"):
            records = _records_in(piece, self._settings)
            taken = math.ceil(records * share)
            yield from islice(self._read(piece, weight * records / max(taken, 1)), taken)
        elif piece.streamed:
            self.heads_only = True
            yield from self._read(replace(piece, stop=math.ceil(piece.size * share)), weight / share)
        else:
            for window in self._windows(piece, share):
                yield from self._read(window, weight / share)

    def _windows(self, source: Source, share: float) -> Iterator[Source]:
        """Stretches of whole lines: those that begin in a window."""
        count = math.ceil(source.size * share / _WINDOW)
        step = source.size / count
        with open_container(source.location) as file:

            def line_start(position: float) -> int:
                file.seek(max(int(position) - 1, 0))
                while position >= 1 and (line := file.readline(MIB)) and not line.endswith(b"\n"):
                    pass
                return file.tell()

            for number in range(count):
                start = (number + self._draws.uniform() * (1 - share)) * step
                yield replace(source, start=line_start(start), stop=line_start(start + step * share))

    def _read(self, source: Source, weight: float) -> Weighted:
        return ((record, weight) for record in read_source(source, self._settings))


def _thinned(sources: Iterable[Source], draws: Draws) -> tuple[list[Source], list[tuple[int, File]], float]:
    """The containers; a bounded, random share of the other files, by input; and how many each of those stands for."""
    containers, files, count, rate = [], [], 0, 1.0
    for source in sources:
        if source.container:
            containers.append(source)
            continue
        count += len(source.files)
        files += [(source.input, file) for file in source.files if draws.chance(rate)]
        while len(files) > _LISTED_FILES:
            files, rate = [file for file in files if draws.chance(0.5)], rate / 2
    return containers, files, count / max(len(files), 1)


def _records_in(piece: Source, settings: ReadSettings) -> int:
    assert piece.stop is not None
    return piece.stop - piece.start if piece.kind == "zip" else parquet.count_files(piece, settings)


def _unpacked(source: Source, settings: ReadSettings) -> Source:
    """The stream with the size that it has if all of it is compressed as well as its start."""
    try:
        with open_container(source.location) as file:
            if not (codec := codec_of(file)):
                return replace(source, streamed=source.kind == "tar" or not has_lines(source, settings))
            stream, size = unpacking(file, codec), 0
            while size < _PROBE and (block := stream.read(_WINDOW)):
                size += len(block)
            return replace(source, size=size * source.size // file.tell(), streamed=True)
    except Damage:
        # Reading it meets the same damage, and reports it.
        return replace(source, size=0)
