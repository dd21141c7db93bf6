"""C's and C++'s includes. A line is the opening quote or bracket, and then the name."""

import posixpath
import re
from collections.abc import Iterator

from fimbeam.transforms.syntax.imports.base import Language, folder_of, folders_above

_INCLUDE = re.compile(r'#[ \t]*+include[ \t]*+([<"][^\s<>"]++)', re.ASCII)


class C(Language):
    @staticmethod
    def scan(text: str) -> list[str]:
        return _INCLUDE.findall(text)

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        tree, quoted, name = self.tree, line[0] == '"', line[1:]
        beside = tree.first([posixpath.normpath(f"{folder_of(path)}/{name}")]) if quoted else None
        above = (f"{folder}/{name}" for folder in folders_above(folder_of(path)))
        # A bare name in brackets is mostly the system's, whatever else in the repo is called `string.h`.
        suffixes = [f"include/{name}", name] if quoted or "/" in name else [f"include/{name}"]
        yield beside or tree.first(above) or tree.find(suffixes, path)
