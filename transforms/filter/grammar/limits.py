"""Nesting that would crash a parser or take it quadratic time is refused first, so the verdict is repeatable."""

import re

import numpy as np

from fimbeam.transforms.syntax.parse import Fault

MAX_BRACKETS = 1000
MAX_INDENTS = 300
"""Python's scanner saves two bytes for each level in a buffer of 1 KiB, and writes past its end."""

_BRACKETS = b"([{)]}"
_STEPS = bytes.maketrans(_BRACKETS, b"\x01\x01\x01\xff\xff\xff")
_OTHERS = bytes(set(range(256)) - set(_BRACKETS))
_COLOUR = re.compile(rb"\[(?=[\d;]{1,40}+[mK])")
"""A terminal's codes open a bracket that nothing closes."""
_INDENT = re.compile(rb"\n([ \t\f]++(?>\\\n[ \t\f]*+)*+)")


def too_deep(source: bytes, indented: bool) -> Fault | None:
    if _deep_brackets(source) and (fault := _deep_brackets(_COLOUR.sub(b" ", source))):
        return fault
    if indented and len(indents := set(_INDENT.findall(source))) > MAX_INDENTS:
        deepest = source.find(max(sorted(indents), key=len))
        return Fault("too_deep", deepest, f"{len(indents)} different indents, over {MAX_INDENTS}")
    return None


def _deep_brackets(source: bytes) -> Fault | None:
    steps = source.translate(_STEPS, _OTHERS)
    if len(steps) <= MAX_BRACKETS:
        return None
    depths = np.frombuffer(steps, np.int8).cumsum()
    if depths.max() <= MAX_BRACKETS:
        return None
    places = np.flatnonzero(np.isin(np.frombuffer(source, np.uint8), list(_BRACKETS)))
    return Fault("too_deep", int(places[depths.argmax()]), f"brackets are {depths.max()} deep, over {MAX_BRACKETS}")
