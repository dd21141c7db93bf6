"""What a rule finds wrong with a file, and where."""

from typing import NamedTuple

from fimbeam.transforms.core.errors import Rejection


class Fault(NamedTuple):
    reason: str
    offset: int
    what: str

    def rejection(self, source: bytes) -> Rejection:
        line = source.count(b"\n", 0, self.offset) + 1
        before = source[source.rfind(b"\n", 0, self.offset) + 1 : self.offset]
        return Rejection(self.reason, f"{line}:{len(before.decode(errors='ignore')) + 1}: {self.what}")
