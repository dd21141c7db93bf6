"""Reads a data set's rows, without Beam."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.formats import open_shard, rows_folder, suffixes
from fimbeam.transforms.dataset.manifest import files_in, for_split, read_manifest, splits_of
from fimbeam.transforms.dataset.shard import Row, Shard

_OPEN_SHARDS = 16
"""Each holds its last row group."""


class Dataset:
    """One split of a finished data set, in any row format. A row is a dict of its columns."""

    def __init__(self, folder: str | os.PathLike[str], split: str = "train") -> None:
        self.folder = os.fspath(folder)
        self.manifest = for_split(read_manifest(self.folder), split)
        in_split = files_in(self.manifest, rows_folder(self.manifest, split))
        by_format = ([file for file in in_split if file["path"].endswith(suffix)] for suffix in suffixes())
        if not self.manifest["rows"]:
            raise RequestError(f"{self.folder} holds documents and no rows. Give it to `fimbeam build` as an input.")
        if split not in (splits := splits_of(self.manifest)):
            raise RequestError(f"{self.folder} has no {split} split, only {' and '.join(splits)}.")
        self._files = next(filter(None, by_format))
        self._starts = [0, *accumulate(file["rows"] for file in self._files)]
        self._open: dict[int, Shard] = {}

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: int) -> Row:
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        if (shard := self._open.get(number)) is None:
            if len(self._open) >= _OPEN_SHARDS:
                self._open.clear()
            shard = self._open[number] = open_shard(self.folder, self._files[number]["path"], self.manifest)
        return shard.row(index - self._starts[number])

    def __iter__(self) -> Iterator[Row]:
        return self.iterate()

    def indices(self, rank: int = 0, world_size: int = 1, start: int = 0, even: bool = False) -> range:
        """The rank's rows, without the first `start` of them. It serves as a `DataLoader`'s sampler.

        The rows are shuffled already, so each rank reads one stretch. Stretches differ by a row at most; with `even`,
        the longer ones leave out their last, so that all ranks take the same number of steps.
        """
        if not 0 <= rank < world_size or start < 0:
            raise RequestError(f"There is no rank {rank} of {world_size} that starts at row {start}.")
        rows = range(len(self) * rank // world_size, len(self) * (rank + 1) // world_size)
        return rows[start : len(self) // world_size if even else None]

    def iterate(
        self,
        rank: int = 0,
        world_size: int = 1,
        *,
        start: int = 0,
        even: bool = False,
        worker: int = 0,
        workers: int = 1,
        batch_size: int = 1,
    ) -> Iterator[Row]:
        """The rows of `indices`, or one loader worker's share of them.

        Workers take turns by batch, as a `DataLoader` asks them. So the rank sees one order whatever their number, and
        resumes with the count of rows that it has consumed.
        """
        if not 0 <= worker < workers or batch_size < 1:
            raise RequestError(f"There is no worker {worker} of {workers} with batches of {batch_size}.")
        indices = enumerate(self.indices(rank, world_size, start, even))
        return (self[index] for place, index in indices if place // batch_size % workers == worker)
