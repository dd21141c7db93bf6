"""The names that a file defines for others: those that its lines introduce outside the bodies of functions."""

import re
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.syntax.outline import Outline

_LONGEST_LINE = 200
_TYPE = r"(?:class|struct|enum|trait|interface|type|record|object|module|define)"
# After a keyword for a type, or else the last word before the first sign of a definition.
_DEFINED = re.compile(
    rf"[ \t]*+\#?(?:pub\(\w++\) )?(?:(?:\w++ ){{0,5}}?{_TYPE} (\w++)"
    r"|[^(=:;{@\n]*?(?<![.\w])(\w++)(?:<[^(\n]*>)?[?!]? ?[(=:;{,])".encode()
)
_DEFINED_IN_GO = re.compile(rb"\t*+(?:func (?:\([^)\n]*+\) )?|type |var |const )?(\w++)(?![.:])")


def outside_bodies(lines: Lines, outline: Outline) -> NDArray[np.bool_]:
    """Which lines have code that is in no function's body."""
    outside = lines.has_code & (lines.lengths <= _LONGEST_LINE)
    following = lines.bounds.searchsorted(outline.functions[:, :4], "right")
    for after_head, _, after_start, after_end in following.tolist():
        outside[max(after_head, after_start - 1) : after_end] = False
    return outside


def defined_names(lines: Lines, outside: NDArray[np.bool_]) -> list[int]:
    """For each of those lines, the offset of the name that it defines, or -1."""
    pattern = _DEFINED_IN_GO if lines.language == "go" else _DEFINED
    matches = map(pattern.match, repeat(lines.code), lines.bounds[:-1][outside].tolist())
    return [match.start(match.lastindex or 0) if match else -1 for match in matches]
