"""Which other files a test hole may draw its snippets from: those that its file imports, and its neighbours.

To curate the whole repository at every commit would take a build for each.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from posixpath import dirname

from fimbeam.transforms.syntax.imports.links import LANGUAGES, Links, reexports, scan_imports
from fimbeam.transforms.syntax.imports.reach import Reach
from fimbeam.transforms.syntax.languages import language_of

_NEIGHBOURS = 3
"""On each side, in the order of folders."""


class Imports:
    """What each path has imported, in any version that was noted."""

    def __init__(self) -> None:
        self.lines: dict[str, dict[str, None]] = defaultdict(dict)
        self.hands_on: set[str] = set()

    def note(self, path: str, data: bytes = b"") -> None:
        text, language = data.decode(errors="replace"), language_of(path)
        self.lines[path] |= dict.fromkeys(scan_imports(text, language).splitlines())
        if reexports(path, text, language):
            self.hands_on.add(path)


class Surroundings:
    def __init__(self, repo: str, imports: Imports) -> None:
        self._paths = paths = sorted(imports.lines, key=lambda path: (dirname(path), path))
        self._numbers = {path: number for number, path in enumerate(paths)}
        languages = list(map(language_of, paths))
        links = Links(repo, paths, languages, ["\n".join(imports.lines[path]) for path in paths])
        self._reach = Reach(links, [path in imports.hands_on for path in paths])
        families: dict[object, list[int]] = defaultdict(list)
        self._family_of = [families[LANGUAGES.get(language, language)] for language in languages]
        for number, family in enumerate(self._family_of):
            family.append(number)

    def imported(self, path: str) -> list[str]:
        """The nearest first. Some may not exist at a given commit."""
        return [self._paths[number] for number in self._reach.of(self._numbers[path], range(len(self._paths)))]

    def neighbours(self, path: str) -> list[str]:
        family = self._family_of[number := self._numbers[path]]
        place = bisect_left(family, number)
        before, after = family[max(place - _NEIGHBOURS, 0) : place], family[place + 1 : place + 1 + _NEIGHBOURS]
        return list(in_turns(*([self._paths[number] for number in side] for side in (before[::-1], after))))


def in_turns(*lists: Iterable[str]) -> Iterator[str]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
