"""What a file imports, through the files that hand names on."""

from collections import deque
from collections.abc import Container, Sequence
from itertools import chain, islice

from fimbeam.transforms.syntax.imports.links import Links

_IMPORTED_FILES = 256


class Reach:
    def __init__(self, links: Links, reexports: Sequence[bool]) -> None:
        self._reexports = reexports
        self._links = links
        self._handed_on: dict[int, list[int]] = {}

    def of(self, importer: int, visible: Container[int]) -> list[int]:
        """The nearest first: what the file imports, then what those files hand on, and so on."""
        found: list[int] = []
        seen = {importer}
        waiting = deque([importer])
        while waiting and len(found) < _IMPORTED_FILES:
            for number in self._direct(waiting.popleft()):
                if number not in seen and number in visible:
                    seen.add(number)
                    found.append(number)
                    if self._reexports[number]:
                        waiting.append(number)
        return found

    def _direct(self, number: int) -> list[int]:
        if number in self._handed_on:
            return self._handed_on[number]
        units = map(self._links.units.__getitem__, self._links.of(number))
        imported = list(islice(chain.from_iterable(units), _IMPORTED_FILES))
        if self._reexports[number]:
            self._handed_on[number] = imported
        return imported
