"""The words of many files, as numbers, in a few array operations."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.syntax.blanking import COMMENT, STRING
from fimbeam.transforms.syntax.lines import IS_WORD


class Words:
    """The files are laid end to end. Arrays have a value for each occurrence of a word, in that order."""

    def __init__(self, sources: Sequence[Source]) -> None:
        data = b"\n".join([b"", *(source.data for source in sources), b""])
        self.offsets = np.cumsum([1, *(len(source.data) + 1 for source in sources)])
        """Where each file starts."""
        is_word = np.frombuffer(data.translate(IS_WORD), np.bool_)
        edges = np.flatnonzero(is_word[1:] != is_word[:-1]) + 1
        self.starts, self.ends = edges[::2].copy(), edges[1::2].copy()
        buffers = [None, pa.py_buffer(np.append(edges, len(data)).astype(np.int32)), pa.py_buffer(data)]
        stretches = pa.Array.from_buffers(pa.binary(), len(edges), buffers)
        numbered = stretches.take(np.arange(0, len(edges), 2)).dictionary_encode()
        self.ids = numbered.indices.to_numpy()
        self.spellings: pa.Array = numbered.dictionary
        code = np.frombuffer(b"\n".join([b"", *(source.lines.code for source in sources)]), np.uint8)[self.starts]
        self.are_names = (code != COMMENT[0]) & (code != STRING[0])
        """Whether it stands in code or an import."""
        lines = [source.lines.bounds[:-1] + offset for source, offset in zip(sources, self.offsets, strict=False)]
        self.first_lines = np.cumsum([0, *map(len, lines)])
        """For each file, the number of its first line among all."""
        self.by_line = self.starts.searchsorted(np.concatenate([*lines, [len(data)]]))
        """For each line, its first word."""
        self.files = np.arange(len(sources)).repeat(np.diff(self.first_lines))
        """For each line, its file."""

    def before(self, file: int, offsets: Any) -> Any:
        """How many words end by each offset in a file. One that the cursor cuts is not before it."""
        return self.ends.searchsorted(self.offsets[file] + offsets, "right")

    def on_lines(self, file: int, first: int, last: int) -> list[int]:
        line = self.first_lines.item(file)
        ids: list[int] = self.ids[self.by_line.item(line + first) : self.by_line.item(line + last + 1)].tolist()
        return ids


def starts_run(values: Any) -> Any:
    """Which of the values differ from the one before."""
    flags = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


class Postings(NamedTuple):
    """For each term, numbered from 0, the places that have it."""

    bounds: Any
    places: Any

    @classmethod
    def of(cls, terms: Any, places: Any, count: int) -> "Postings":
        pairs = np.sort(terms.astype(np.int64) << 32 | places)
        pairs = pairs[starts_run(pairs)]
        return cls(np.append(0, np.bincount(pairs >> 32, minlength=count).cumsum()), pairs & 0xFFFFFFFF)

    def gather(self, terms: Any) -> tuple[Any, Any]:
        """The places of all the terms, one term after another, and how many each term has."""
        firsts = self.bounds[terms]
        counts = self.bounds[terms + 1] - firsts
        shifts = (firsts - counts.cumsum() + counts).repeat(counts)
        return self.places[shifts + np.arange(len(shifts))], counts
