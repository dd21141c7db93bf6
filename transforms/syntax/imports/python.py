"""Python's imports. A line is a module, and then the names that are taken from it."""

import re
from collections.abc import Iterator

from fimbeam.transforms.syntax.imports.base import Language, Sources, Tree, folder_of, folders_above, nearest

_STATEMENT = re.compile(
    r"^[ \t]*+(?:from[ \t]++(\S++)[ \t]++)?import\b[ \t]*+(\((?>[^()#]++|#.*+)*+|(?>[^\n\\#;]++|\\\n)*+)",
    re.MULTILINE | re.ASCII,
)
_NOT_NAMES = re.compile(r"#.*|[(\\]")
_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class Python(Language):
    reexports = ("__init__.py", "__all__", "import *", "F401")

    def __init__(self, tree: Tree, sources: Sources) -> None:
        super().__init__(tree, sources)
        self._modules: dict[str, list[str]] = {}
        self._packages: set[str] = set()
        own_name, imports_itself = tree.top[1:], False
        for path, lines in sources():
            # An empty __init__.py is never kept, so a relative import must also do as the sign of a package.
            if path.endswith("/__init__.py") or any(line.startswith(".") for line in lines):
                self._packages.add(folder_of(path))
            imports_itself = imports_itself or any(line.startswith(f"{own_name}.") for line in lines)
        # Many repos have a stray __init__.py at the top.
        if not imports_itself:
            self._packages.discard(tree.top)

    @staticmethod
    def scan(text: str) -> Iterator[str]:
        for module, listed in _STATEMENT.findall(text):
            names = [words[0] for name in _NOT_NAMES.sub(" ", listed).split(",") if (words := name.split())]
            yield from [" ".join([module, *names])] if module else names

    def resolve(self, path: str, line: str) -> Iterator[str | None]:
        module, *names = line.split(" ")
        dotted = module.lstrip(".")
        whole = self._module(path, len(module) - len(dotted), dotted)
        for name in names:
            yield self._module(path, len(module) - len(dotted), f"{dotted}.{name}".lstrip(".")) or whole
        if not names:
            yield whole

    def _module(self, importer: str, level: int, dotted: str) -> str | None:
        stem = dotted.replace(".", "/")
        if level:
            base = f"{importer.rsplit('/', level)[0]}/{stem}".rstrip("/")
            return self.tree.first(base + form for form in _FORMS)
        found = self._modules.get(stem)
        if found is None:
            matches = [(name, stem + form) for form in _FORMS for name in self.tree.ending(stem + form)]
            found = sorted(name for name, suffix in matches if self._is_root(name.removesuffix(suffix)))
            if matches:
                self._modules[stem] = found
        return nearest(found, importer)

    def _is_root(self, prefix: str) -> bool:
        """Only a folder outside every package is on the search path: `import json` is not `serializers/json.py`."""
        return self._packages.isdisjoint(folders_above(prefix))
