"""Finds a text that says the same thing over and over."""

import string

from fimbeam.transforms.core.document import Document

LIMIT = 0.9
"""Tests that people write by copying one case reach 0.89."""
_SHORT = 1000
_RUN = 5
_PROBES, _PROBE_LENGTH, _RECURRENCES = 5, 40, 8
_WORDS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def repetitive(document: Document) -> str:
    text = document.text
    if len(text) <= _SHORT or not _probes_recur(text) or (share := repeated_share(text)) <= LIMIT:
        return ""
    return f"{share:.0%} of its runs of {_RUN} words repeat an earlier one"


def repeated_share(text: str) -> float:
    """Case and punctuation aside."""
    words = text.encode().lower().translate(_WORDS).split()
    runs = len(words) - _RUN + 1
    distinct = set(zip(*(words[skip:] for skip in range(_RUN)), strict=False))
    return 1 - len(distinct) / runs if runs > 0 else 0.0


def _probes_recur(text: str) -> bool:
    """Whether all but one of a few evenly spaced pieces come up again and again. It spares most texts the counting."""
    step = len(text) // (_PROBES + 1)
    probes = (text[at : at + _PROBE_LENGTH] for at in range(step, step * _PROBES + 1, step))
    rare = (probe for probe in probes if text.count(probe) < _RECURRENCES)
    return not (next(rare, "") and next(rare, ""))
