"""Go's imports. A line is a package's import path.

`go.mod` is seldom among the kept files, so modules are inferred. An import whose tail is a folder claims that its head
names a module there, and a folder belongs to the module that claims the most folders.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fimbeam.transforms.syntax.imports.base import Language, Sources, Tree, folder_of, nearest

_DECLARATION = re.compile(r"^import\b[ \t]*+(\((?>[^()/]++|//.*+|/)*+|.*+)", re.MULTILINE | re.ASCII)
_PATH = re.compile(r'//.*+|["`]([^"`\s]++)["`]', re.ASCII)
_CLAUSE = re.compile(r"/\*(?s:.*?)(?:\*/|\Z)|//.*+|\bpackage[ \t]++(\S++)", re.ASCII)
_BODY = re.compile(r"^(?:func|type|var|const)\b", re.MULTILINE | re.ASCII)
_FILES = "/*.go"
_PROGRAM = "package main"
"""The first line for a file that cannot be imported."""


class Module(NamedTuple):
    path: str
    root: str


class Go(Language):
    def __init__(self, tree: Tree, sources: Sources) -> None:
        super().__init__(tree, sources)
        claims: dict[Module, set[str]] = defaultdict(set)
        for path, lines in sources():
            for line in lines:
                if claim := self._claim(path, line):
                    claims[claim[0]].add(claim[1])
        ranked = sorted(claims, key=lambda module: (len(claims[module]), len(module.path), module))
        self._owners = {package: module for module in ranked for package in claims[module]}
        self._roots: dict[str, list[str]] = defaultdict(list)
        for module in sorted(set(self._owners.values())):
            if module.root + _FILES in tree.units:
                self._roots[module.path].append(module.root + _FILES)

    @staticmethod
    def scan(text: str) -> Iterator[str]:
        # Imports come before all other declarations, whose strings may hold whole programs.
        clause = next((match for match in _CLAUSE.finditer(text) if match[1]), None)
        start = clause.end() if clause else 0
        body = _BODY.search(text, start)
        if clause and clause[1] == "main":
            yield _PROGRAM
        for declaration in _DECLARATION.findall(text, start, body.start() if body else len(text)):
            yield from filter(None, _PATH.findall(declaration))

    @staticmethod
    def package(path: str, imports: str) -> str | None:
        """A generator often lies in a package's folder. Taken as a part of it, it would close false cycles."""
        return None if path.endswith("_test.go") or imports.startswith(_PROGRAM) else folder_of(path) + _FILES

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        claim = self._claim(path, line)
        yield claim[1] if claim and self._owners[claim[1]] == claim[0] else nearest(self._roots.get(line, []), path)

    def _claim(self, importer: str, line: str) -> tuple[Module, str] | None:
        """The package that the longest tail of the import names, with the module that this implies."""
        parts, tree = line.split("/"), self.tree
        # The standard library, a GOPATH and vendored code spell the whole path out, as does a module named as its repo.
        whole = [tree.find([f"{root}/{line}{_FILES}"], importer) for root in ("src", "vendor")]
        if package := nearest(sorted(filter(None, whole)), importer) or tree.first([f"/{line}{_FILES}"]):
            return Module("", package.removesuffix(f"/{line}{_FILES}")), package
        for count in range(1, len(parts)):
            tail = "/".join(parts[count:]) + _FILES
            if package := tree.find([tail], importer):
                return Module("/".join(parts[:count]), package.removesuffix(f"/{tail}")), package
        return None
