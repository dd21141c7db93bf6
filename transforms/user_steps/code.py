"""A step's Python files. They travel with the job, so every worker runs the code as it was when the build began."""

import ast
import builtins
import hashlib
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple

from fimbeam.transforms import storage

_INSTALLED = {"site-packages", "dist-packages"}


class File(NamedTuple):
    path: str
    source: bytes


@dataclass(frozen=True)
class Code:
    module: str
    files: dict[str, File]
    """By module: the step's own, and those beside it that it imports."""
    installed: bool = False
    """Then it is imported as any library is."""
    package: str = field(default_factory=lambda: f"fimbeam_step_{uuid.uuid4().hex}")
    """The others are imported below this name, so that they meet neither a library nor their own older versions."""

    @property
    def sha256(self) -> str:
        hashes = (hashlib.sha256(self.files[name].source).digest() for name in sorted(self.files))
        return hashlib.sha256(b"".join(hashes)).hexdigest()

    def load(self) -> ModuleType:
        if self.installed:
            return importlib.import_module(self.module)
        if self.package not in sys.modules:
            sys.meta_path.insert(0, _Importer(self))
        return importlib.import_module(f"{self.package}.{self.module}")


def code_in_file(path: str) -> Code:
    root, name = os.path.split(path := storage.absolute(path))
    return _with_imports(root, os.path.splitext(name)[0].replace(".", "_"), File(path, storage.read(path)))


def code_in_module(module: str) -> Code:
    spec = importlib.util.find_spec(module)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(f"No module named {module!r}. For a file beside the recipe, write {module}.py")
    file = File(spec.origin, storage.read(spec.origin))
    parts = file.path.split(os.sep)
    if _INSTALLED.intersection(parts) or not file.path.endswith(".py"):
        return Code(module, {module: file}, installed=True)
    depth = len(module.split(".")) + _is_package(file)
    return _with_imports(os.sep.join(parts[:-depth]), module, file)


def _with_imports(root: str, module: str, file: File) -> Code:
    files = {module: file}
    pending = [*_with_parents(module), *_imports(module, file)]
    while pending:
        name = pending.pop()
        if name not in files and (found := _find(root, name)):
            files[name] = found
            pending += _imports(name, found)
    # A folder without __init__.py is a package too.
    for parent in {"", *(parent for name in files for parent in _with_parents(name))} - files.keys():
        files[parent] = File(os.path.join(root, *parent.split("."), "__init__.py"), b"")
    return Code(module, files)


def _find(root: str, module: str) -> File | None:
    if module.partition(".")[0] in (*sys.stdlib_module_names, "fimbeam"):
        return None
    stem = storage.join(root, *module.split("."))
    paths = filter(storage.is_file, (f"{stem}/__init__.py", f"{stem}.py"))
    return next((File(path, storage.read(path)) for path in paths), None)


def _imports(module: str, file: File) -> Iterator[str]:
    """All that its import statements may name."""
    package = ["root", *module.split(".")][: None if _is_package(file) else -1]
    for node in ast.walk(ast.parse(file.source, file.path)):
        if isinstance(node, ast.Import):
            yield from (name for alias in node.names for name in _with_parents(alias.name))
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (node.module or "") if node.level else f"root.{node.module}"
            with suppress(ImportError):
                start = importlib.util.resolve_name(start, ".".join(package))
                names = (f"{start}.{alias.name}".removeprefix("root.") for alias in node.names)
                yield from (parent for name in names for parent in _with_parents(name))


def _with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _is_package(file: File) -> bool:
    return os.path.basename(file.path) == "__init__.py"


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, code: Code) -> None:
        self.code = code

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        package, _, module = name.partition(".")
        if package != self.code.package or not (file := self.code.files.get(module)):
            return None
        folders = [os.path.dirname(file.path)] if _is_package(file) else None
        return importlib.util.spec_from_file_location(name, file.path, loader=self, submodule_search_locations=folders)

    def exec_module(self, module: ModuleType) -> None:
        file = self.code.files[module.__name__.partition(".")[2]]
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """`import helper` gives the copy that came with the step."""
        package, top = self.code.package, name.partition(".")[0]
        if level or top not in self.code.files:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{package}.{top}"]
