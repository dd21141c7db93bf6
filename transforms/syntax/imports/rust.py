"""Rust's `use` and `mod`. A line is one path, with its parts between slashes."""

import re
from collections.abc import Iterator

from fimbeam.transforms.syntax.imports.base import Language, folder_of, folders_above

_ITEM = re.compile(
    r"^([ \t]*+)(?:pub(?:\([\w :]*+\))?[ \t]++)?(?:use\s++([^;]*+)|mod[ \t]++(?:r#)?(\w++)[ \t]*+;)",
    re.MULTILINE | re.ASCII,
)
_PART = re.compile(r"//.*+|\bas\s++\w++|(?:r#)?(\w++|[{},*])", re.ASCII)
_ROOTS = ("lib.rs", "main.rs")
_DEEPEST = 16
"""The parts of a path that are read. Files are not nested deeper, and text that is no `use` could be."""


class Rust(Language):
    reexports = ("pub use ", ") use ")

    @staticmethod
    def scan(text: str) -> Iterator[str]:
        for indent, tree, module in _ITEM.findall(text):
            for parts in [["self", module]] if module else _paths(tree):
                # Indented, it is nearly always in an inline module such as `tests`, whose parent is this file.
                yield "/".join(["self", *parts[1:]] if indent and parts[0] == "super" else parts)

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        head, *rest = parts = line.split("/")
        own = folder_of(path) if path.rpartition("/")[2] in (*_ROOTS, "mod.rs") else path.removesuffix(".rs")
        if head == "crate":
            yield self._deepest(self._crate(path), rest, 0)
        elif head == "super":
            up = parts.count("super")
            yield self._deepest(own.rsplit("/", up)[0], parts[up:], 0)
        elif head == "self":
            # The root of a test or an example has any name, and its modules lie beside it.
            yield self._deepest(own, rest, 1) or self._deepest(folder_of(path), rest[:1], 1)
        elif child := self._deepest(own, parts, 1):
            yield child
        elif other := self.tree.find((f"{name}/src/lib.rs" for name in (head, head.replace("_", "-"))), path):
            yield self._deepest(folder_of(other), rest, 0)

    def _crate(self, path: str) -> str:
        roots = (
            folder
            for folder in folders_above(path)
            if folder.endswith("/src") or self.tree.first(f"{folder}/{root}" for root in _ROOTS)
        )
        return next(roots, folder_of(path))

    def _deepest(self, module: str, parts: list[str], least: int) -> str | None:
        """The file of the innermost module on the path, which goes at least `least` parts down."""
        bases = ("/".join([module, *parts[:count]]) for count in range(len(parts), least - 1, -1))
        forms = (".rs", "/mod.rs", *(f"/{root}" for root in _ROOTS))
        return self.tree.first(base + form for base in bases for form in forms)


def _paths(tree: str) -> Iterator[list[str]]:
    """`a::{b, c::d}` gives `a::b` and `a::c::d`."""
    parts: list[str] = []
    opened, pending = [0], False
    for part in filter(None, [*_PART.findall(tree), ","]):
        if part == "{":
            opened.append(len(parts))
        elif part in ",}":
            if pending:
                yield parts[:_DEEPEST]
            if part == "}" and len(opened) > 1:
                opened.pop()
            del parts[opened[-1] :]
        else:
            parts.append(part)
        pending = part not in "{},"
