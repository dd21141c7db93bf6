"""Prints text that came from outside, in colour or with marks in its place."""

import io
import os
import sys
from collections.abc import Iterable, Sequence

from fimbeam.pipeline.inspection.excerpts import GAP, shortened
from fimbeam.transforms.core.errors import one_line, printable
from fimbeam.transforms.objectives.base import Segment

_COLOURS = {
    "heading": "1",
    "prefix": "34",
    "middle": "30;42",
    "suffix": "33",
    "control": "1;35",
    GAP: "2",
    "context": "36",
    "cursor": "1;35",
    "removed": "31",
    "added": "32",
}
_MARKS = {"middle": "⟪{}⟫", "control": "⟦{}⟧"}
_END_LINES = 6


class Printer:
    def __init__(self, colour: str = "never", full: bool = False) -> None:
        self.full = full
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty()
        self.coloured = colour == "always" or (colour == "auto" and not plain)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def line(self, text: str = "") -> None:
        print(one_line(text))

    def title(self, name: str, facts: Sequence[str]) -> None:
        print(self._painted(one_line(name), "heading"), one_line(f" {', '.join(facts)}"))

    def text(self, segments: Iterable[Segment]) -> None:
        """Behind a margin, so that no line of source can pass for one of ours."""
        parts = []
        for kind, text in segments if self.full else shortened(segments, _END_LINES):
            marked = text if self.coloured else _MARKS.get(kind, "{}").format(text)
            parts.append("\n│ ".join(self._painted(line, kind) for line in printable(marked).split("\n")))
        print(f"│ {''.join(parts)}".removesuffix("\n│ "))

    def _painted(self, text: str, style: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self.coloured and text and style in _COLOURS else text
