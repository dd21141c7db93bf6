"""Signs that a file was not written by its repo's authors. Each function says which it saw, or returns nothing."""

import re

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.filter.rules.generated import generator_note

_LOCK_ENDINGS = (
    ".lock", ".lockfile", "-lock.json", ".lock.json", "-lock.yaml", ".lock.hcl", "/go.sum", "/go.work.sum",
    "/npm-shrinkwrap.json", "/package.resolved", "/pylock.toml", "/.pnp.cjs", "/.pnp.js",
)  # fmt: skip
_MINIFIED_ENDINGS = (".min.js", "-min.js", ".min.mjs", ".min.css", "-min.css", ".js.map", ".css.map", ".bundle.js")
_GENERATED_ENDINGS = (
    "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".designer.cs", ".designer.vb", ".g.cs",
    ".g.dart", ".freezed.dart",
)  # fmt: skip

_VENDORED = re.compile(
    r"/(node_modules|bower_components|jspm_packages|site-packages|_vendor|vendored|third[-_]?party|3rd[-_]?party"
    r"|Godeps|Carthage|Pods(?=/[A-Z])|vendor(?=/[^/]+/|/[^/]+\.(?:js|css|[ch](?:pp)?)$))(?=/((?:@[^/]+/)?[^/]+))"
)
# Below these, `vendor` is a word of the application's own, like `customer`.
_OWN_CODE = re.compile(r"/(?:java|kotlin|scala|com|org|controllers|models|views|components|pages|modules)/")


def lock_file(document: Document) -> str:
    return _ending(document, _LOCK_ENDINGS)


def minified(document: Document) -> str:
    return _ending(document, _MINIFIED_ENDINGS)


def vendored(document: Document) -> str:
    path = "/" + document.path
    own_name = document.repo.rpartition("/")[2].lower()
    for match in _VENDORED.finditer(path):
        folder, package = match.groups()
        # An installed package lies in such a folder itself, as in lib/node_modules/npm.
        is_own = package.lower() == own_name or (folder == "vendor" and _OWN_CODE.search(path, 0, match.start() + 1))
        if not is_own:
            return f"it is in a {folder} folder"
    return ""


def generated(document: Document) -> str:
    if ending := _ending(document, _GENERATED_ENDINGS):
        return ending
    number = generator_note(document.text)
    return f"line {number} says that a tool wrote it" if number else ""


def _ending(document: Document, endings: tuple[str, ...]) -> str:
    path = "/" + document.path.lower()
    if not path.endswith(endings):
        return ""
    return f"its name ends in {next(ending for ending in endings if path.endswith(ending)).lstrip('/')}"
