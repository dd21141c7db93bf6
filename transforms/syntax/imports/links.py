"""The languages whose imports are followed. A module and a line here add one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from fimbeam.transforms.syntax.imports.base import Language, Tree
from fimbeam.transforms.syntax.imports.c import C
from fimbeam.transforms.syntax.imports.go import Go
from fimbeam.transforms.syntax.imports.java import Java
from fimbeam.transforms.syntax.imports.javascript import JavaScript
from fimbeam.transforms.syntax.imports.python import Python
from fimbeam.transforms.syntax.imports.rust import Rust

LANGUAGES: dict[str, type[Language]] = {
    "python": Python,
    "javascript": JavaScript,
    "typescript": JavaScript,
    "tsx": JavaScript,
    "java": Java,
    "go": Go,
    "rust": Rust,
    "c": C,
    "c++": C,
}
LONGEST_PATH = 1024
"""In characters, of a path that imports or a module that is imported. A look-up tries each of its folders."""


def scan_imports(text: str, language: str) -> str:
    """The file's distinct imports, one on each line."""
    lines = LANGUAGES[language].scan(text) if language in LANGUAGES else ()
    return "\n".join(dict.fromkeys(line for line in lines if len(line.partition(" ")[0]) <= LONGEST_PATH))


def reexports(path: str, text: str, language: str) -> bool:
    """Whether it may hand on names that it imports."""
    return language in LANGUAGES and any(sign in path or sign in text for sign in LANGUAGES[language].reexports)


class Links:
    """What each file of one repo imports. Files are known by their number in the lists."""

    def __init__(self, repo: str, paths: Sequence[str], languages: Sequence[str], imports: Sequence[str]) -> None:
        top = "/" + repo.rstrip("/").rpartition("/")[2][-LONGEST_PATH:]
        self._paths = [f"{top}/{path.removeprefix('./').lstrip('/')}" for path in paths]
        self._imports = imports
        self._kinds = [
            LANGUAGES.get(language) if len(path) <= LONGEST_PATH else None
            for path, language in zip(paths, languages, strict=True)
        ]
        units: dict[str, list[int]] = defaultdict(list)
        for number, (path, kind) in enumerate(zip(self._paths, self._kinds, strict=True)):
            for name in filter(None, [path, kind.package(path, imports[number]) if kind else None]):
                units[name].append(number)
        self.units = dict(units)
        """The files that each name stands for. A package has one name, so that to import it is one link."""
        tree = Tree(top, self.units)
        self._languages = {kind: kind(tree, partial(self._sources, kind)) for kind in set(self._kinds) if kind}

    def of(self, number: int) -> list[str]:
        """The names of what the file imports from its repo, in the order of its text."""
        if not (kind := self._kinds[number]):
            return []
        path, resolve = self._paths[number], self._languages[kind].resolve
        found = (name for line in self._lines(number) for name in resolve(path, line))
        return list(dict.fromkeys(name for name in found if name and name != path))

    def _lines(self, number: int) -> list[str]:
        return self._imports[number].split("\n") if self._imports[number] else []

    def _sources(self, kind: type[Language]) -> Iterator[tuple[str, list[str]]]:
        return ((self._paths[number], self._lines(number)) for number, own in enumerate(self._kinds) if own is kind)
