"""The names that a file defines for others: those that its lines introduce outside the bodies of functions."""

import re
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.syntax.outline import Outline

_PASSAGE_LINES = 6
_LONGEST_LINE = 200
_TYPE = r"(?:class|struct|enum|trait|interface|type|record|object|module|define)"
# After a keyword for a type, or else the last word before the first sign of a definition.
_DEFINED = re.compile(
    rf"[ \t]*+\#?(?:pub\(\w++\) )?(?:(?:\w++ ){{0,5}}?{_TYPE} (\w++)"
    r"|[^(=:;{@\n]*?(?<![.\w])(\w++)(?:<[^(\n]*>)?[?!]? ?[(=:;{,])".encode()
)
_DEFINED_IN_GO = re.compile(rb"\t*+(?:func (?:\([^)\n]*+\) )?|type |var |const )?(\w++)(?![.:])")


def symbols(lines: Lines, outline: Outline) -> NDArray[np.int64]:
    """For each name its offset, and the first and last line of the passage that defines it.

    A passage is a few lines that have no body, comment or blank line between them.
    """
    numbers = np.flatnonzero(_outside_bodies(lines, outline))
    pattern = _DEFINED_IN_GO if lines.language == "go" else _DEFINED
    matches = map(partial(pattern.match, lines.code), lines.bounds[numbers].tolist())
    offsets = np.array([match.start(match.lastindex or 0) if match else -1 for match in matches], np.int64)
    # Lines that follow each other lie equally far from their places in the list.
    runs = numbers - np.arange(len(numbers))
    run_firsts, run_lasts = numbers[runs.searchsorted(runs)], numbers[runs.searchsorted(runs, "right") - 1]
    firsts = numbers - (numbers - run_firsts) % _PASSAGE_LINES
    return np.column_stack([offsets, firsts, np.minimum(firsts + _PASSAGE_LINES - 1, run_lasts)])[offsets >= 0]


def _outside_bodies(lines: Lines, outline: Outline) -> NDArray[np.bool_]:
    outside = lines.has_code & (lines.lengths <= _LONGEST_LINE)
    places = lines.bounds.searchsorted(outline.functions[:, [0, 2, 3]] - [0, 0, 1], "right") - 1
    for head, body_start, body_end in places.tolist():
        outside[max(head + 1, body_start) : body_end + 1] = False
    return outside
