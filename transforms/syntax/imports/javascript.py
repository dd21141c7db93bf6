"""JavaScript's and TypeScript's imports. A line is a specifier."""

import posixpath
import re
from collections.abc import Iterator

from fimbeam.transforms.syntax.imports.base import Language, folder_of, folders_above

_SPECIFIER = re.compile(r"""\b(?:from|import|require)\s*+(?:\(\s*+)?["']([^"'\s]++)["']""", re.ASCII)
_REFERENCE = re.compile(r"""///[ \t]*+<reference[ \t]++path=["']([^"'\s]++)""")
_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue", ".json")
_ENTRIES = ("", "/index", "/src/index", "/lib/index")
# TypeScript names the file that it will compile to.
_COMPILED_FROM = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


class JavaScript(Language):
    reexports = ("export *", "export {", "export type {", "index.")

    @staticmethod
    def scan(text: str) -> list[str]:
        return [*(f"./{path}" for path in _REFERENCE.findall(text)), *_SPECIFIER.findall(text)]

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        if line.startswith("."):
            yield self.tree.first(_forms(posixpath.normpath(f"{folder_of(path)}/{line}")))
        elif line.startswith(("@/", "~/")):
            # The usual aliases of the source root, which only a build's configuration defines.
            roots = (f"{folder}{source}" for folder in folders_above(path) for source in ("/src", ""))
            yield self.tree.first(form for root in roots for form in _forms(root + line[1:]))
        else:
            homes = [f"node_modules/{line}", f"packages/{line}"]
            if line.startswith("@"):
                homes += [line, f"packages/{line.partition('/')[2]}"]
            elif "/" in line:
                homes += [line if line.startswith("src/") else f"src/{line}"]
            yield self.tree.find((form for home in homes for form in _forms(home)), path)


def _forms(base: str) -> Iterator[str]:
    yield base
    stem, extension = posixpath.splitext(base)
    yield from (stem + source for source in _COMPILED_FROM.get(extension, ()))
    yield from (base + entry + extension for entry in _ENTRIES for extension in _EXTENSIONS)
