"""Signs that a file was not written by its repo's authors. Each function says which it saw, or returns nothing."""

import re

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.syntax.license import license_header_end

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

_HEAD = 1500
"""Characters examined after the licence."""
_COMMENT = re.compile(r"[ \t]*+(?://|/\*|\*|#(?![a-z])|--|;|%|<!--|\(\*|\.\.|\"\"\"|dnl\b|rem\b|This |$)")
# Past an assignment or the start of a long string, such a note is what a generator writes.
_CODE = re.compile(r"""[\w\])] ?[:+]?= |<<[-~]?['"]?[A-Z]|[(,] ?(?:`|\"\"\"|''')|\w (?:f?\"\"\"|''')""")
_BY_MACHINE = r"(?:auto[- ]?|(?:automatically|mechanically|programmatically) |machine[- ])"
_CLEAR_NOTE = re.compile(
    r"^\W*(?:@generated\b|<auto-?generated)"
    r"|(?<![a-z] )(?:(?:the )?contents of )?this (?:\w+ ){0,2}?(?:file|code|module|header|class|source|script)"
    rf" (?:is|was|has been|are|were) {_BY_MACHINE}?generated"
    rf"|this is an? {_BY_MACHINE}?generated (?:\w+ )?file"
    r"|(?:generated\b|created by).*\b(?:do not|don't|never) (?:\w+ )?(?:edit|modify)"
    r"|(?:do not|don't) (?:edit|modify|change)\b.*generated"
)
# Ordinary comments say such things too, so it counts only above all code, and at the start of a sentence.
_TITLE = re.compile(
    rf"\W*+(?:(?:file|code|source) )?(?:{_BY_MACHINE}generated\W*$|{_BY_MACHINE}?generated\W+"
    r"(?:by|from|with|using|automatically|file)\b)"
)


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
    return _ending(document, _GENERATED_ENDINGS) or _generator_note(document.text)


def _generator_note(text: str) -> str:
    """Recognises the notes that code generators leave, without taking every mention of generating for one."""
    start = text[: 4 * _HEAD].lower()
    if "generated" not in start and "do not edit" not in start:
        return ""
    is_above_code, previous = True, ""
    for number, line in enumerate(text[: license_header_end(text) + _HEAD].split("\n"), 1):
        words = line[:300].lower()
        if not _COMMENT.match(line):
            if _CODE.search(line):
                break
            is_above_code = is_above_code and line.startswith(("#if", "#define", "#pragma", "<?", "package "))
        elif "generated" in words or "do not edit" in words:
            continues_sentence = previous[-1:].isalnum() and line.lstrip(" \t/*#!;%-")[:1].islower()
            is_title = is_above_code and not continues_sentence and _TITLE.match(words)
            if is_title or _CLEAR_NOTE.search(words):
                return f"line {number} says that a tool wrote it"
        previous = "" if line.startswith("#!") or "coding" in words else line
    return ""


def _ending(document: Document, endings: tuple[str, ...]) -> str:
    path = "/" + document.path.lower()
    if not path.endswith(endings):
        return ""
    return f"its name ends in {next(ending for ending in endings if path.endswith(ending)).lstrip('/')}"
