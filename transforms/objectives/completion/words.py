"""The words and lines of many files, as numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.syntax.blanking import COMMENT, STRING
from fimbeam.transforms.syntax.lines import IS_WORD


class Words:
    """The files are laid end to end, and their words and lines are numbered throughout. Comments have no words."""

    def __init__(self, sources: Sequence[Source]) -> None:
        data = b"\n".join([b"", *(source.data for source in sources), b""])
        self.offsets = np.cumsum([1, *(len(source.data) + 1 for source in sources)])
        """For each file, where it starts."""
        self.first_lines = np.cumsum([0, *(len(source.lines) for source in sources)])
        self.files = np.arange(len(sources)).repeat(np.diff(self.first_lines))
        """For each line, its file."""
        self.line_starts = np.concatenate([source.lines.bounds[:-1] for source in sources])
        self.line_ends = np.concatenate([source.lines.bounds[1:] for source in sources]) - 1
        """Both count from the start of the line's own file."""

        code = np.frombuffer(b"\n".join([b"", *(source.lines.code for source in sources), b""]), np.uint8)
        is_word = np.frombuffer(data.translate(IS_WORD), np.bool_) & (code != COMMENT[0])
        edges = np.flatnonzero(is_word[1:] != is_word[:-1]).astype(np.int32) + 1
        self.starts, self.ends = edges[::2], edges[1::2].copy()
        words_and_gaps = pa.Array.from_buffers(
            pa.binary(), max(len(edges) - 1, 0), [None, *map(pa.py_buffer, (edges, data))]
        )
        numbered = words_and_gaps.take(np.arange(0, len(edges), 2, dtype=np.int32)).dictionary_encode()
        self.ids = numbered.indices.to_numpy()
        """For each word, the number of its spelling."""
        self.spellings: pa.Array = numbered.dictionary
        self.are_names = code[self.starts] != STRING[0]
        """For each word, whether it stands in code or an import."""
        self.by_line = np.append(self.before(self.files, self.line_starts), len(self.ids))
        """For each line, its first word."""

    def before(self, files: Any, offsets: Any) -> Any:
        """How many words end by each offset in a file. One that the cursor cuts is not before it."""
        return self.ends.searchsorted((self.offsets[files] + offsets).astype(np.int32), "right")
