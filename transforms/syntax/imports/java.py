"""Java's imports. A line is a dotted name, which may end in a nested class, a member or a star."""

import re
from collections.abc import Iterator

from fimbeam.transforms.syntax.imports.base import Language, folder_of

_IMPORT = re.compile(r"^[ \t]*+import[ \t]++(?:static[ \t]++)?([^\s;]++)[ \t]*+;", re.MULTILINE | re.ASCII)


class Java(Language):
    @staticmethod
    def scan(text: str) -> list[str]:
        return _IMPORT.findall(text)

    @staticmethod
    def package(path: str, imports: str) -> str:
        return f"{folder_of(path)}/*.java"

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        parts = line.split(".")
        yield self.tree.find((f"{'/'.join(parts[:count])}.java" for count in range(len(parts), 1, -1)), path)
