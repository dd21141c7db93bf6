"""A file that gives holes or context, and how much of it is code."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES, Lines

CODE_LINE = 32
"""What a line of code weighs. A line of comments, imports, strings or a licence weighs 1, and so is seldom drawn."""
_PROSE_LINE = 6
_LONGEST_LINE = 400
"""In bytes. Nobody types a longer one."""
_LICENSE_FILE = re.compile(r"(?i)(?:^|/)(?:un)?(?:licen[cs]e|copying|notice)[^/]*+$")


class Source:
    def __init__(self, document: Document, name: str, new_lines: Collection[int] | None = None) -> None:
        """With `new_lines`, its holes start in the code of those, and keep within them."""
        self._new_lines = new_lines
        self.document = document
        self.id = name
        self.data = document.text.encode()
        self.lines = Lines(self.data, document.language)

    def typed(self, line: int, cursor: int) -> bytes:
        """What the line has before the cursor."""
        return self.data[self.lines.starts[line] : cursor]

    @cached_property
    def is_license(self) -> bool:
        return self.document.language in TEXT_LANGUAGES and bool(_LICENSE_FILE.search(self.document.path))

    @cached_property
    def weights(self) -> NDArray[np.int64]:
        """For each line, its share of the holes."""
        lines = self.lines
        full = 1 if self.is_license else _PROSE_LINE if lines.language in TEXT_LANGUAGES else CODE_LINE
        weights = np.where(lines.has_code, full, lines.has_words) * (lines.lengths <= _LONGEST_LINE)
        if self._new_lines is not None:
            weights *= lines.has_code & np.isin(np.arange(len(lines)), list(self._new_lines))
        return weights

    def allows(self, line: int, end: int) -> bool:
        """Whether a hole may run from the line to that offset."""
        if self._new_lines is None:
            return True
        return all(number in self._new_lines for number in range(line, bisect_right(self.lines.starts, end, line)))


class Snippet(NamedTuple):
    """Whole lines of another file, without the last line end."""

    source: Source
    path: str
    start: int
    end: int
    text: str
