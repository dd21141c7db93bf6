"""Signs that a file was not written by its repo's authors. Each function says which it saw, or returns nothing."""

import re
from collections.abc import Callable

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.filter.rules.banners import banner_line
from fimbeam.transforms.filter.rules.vendoring import vendor_folder

_LOCK_ENDINGS = (
    ".lock", ".lockfile", "-lock.json", ".lock.json", "-lock.yaml", ".lock.hcl", "/go.sum", "/go.work.sum",
    "/npm-shrinkwrap.json", "/package.resolved", "/pylock.toml", "/.pnp.cjs", "/.pnp.js",
)  # fmt: skip
_MINIFIED_ENDINGS = (".min.js", "-min.js", ".min.mjs", ".min.css", "-min.css", ".js.map", ".css.map", ".bundle.js")
_GENERATED_ENDINGS = (
    "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js", "_pb.ts", "_pb.d.ts", "_pb.rb", ".designer.cs", ".designer.vb",
    ".g.cs", ".g.i.cs", ".feature.cs", ".g.dart", ".freezed.dart", ".gr.dart", ".mocks.dart", "_tlb.pas", "/ppport.h",
    "/gradlew", "/gradlew.bat", "/mvnw", "/mvnw.cmd", ".pbxproj", ".xcworkspacedata", ".xcscheme", ".xib",
    ".storyboard",
)  # fmt: skip
_GENERATED_NAME = re.compile(
    r"\.(?:generated(?:\.d)?|pb(?:\.gw)?|pbobjc|pbenum|pbgrpc|pbjson)\.\w+\Z|\.gen\.(?:go|tsx?)\Z"
)
_GENERATED_FOLDER = re.compile(
    r"/(__generated__|[._]generated|(?<!/app/)(?<!/pages/)(?<!/routes/)(?<!/features/)generated"
    r"|generated[-_](?:sources?|src|code)|gen-(?:cpp|go|java|js|nodejs|py|rb)"
    r"|cmakefiles|deriveddata|htmlcov|\.(?:dart_tool|idea|next|nuxt|svelte-kit))/"
)

# An annotation counts on a whole type and with its tool's name: people use a bare one to exempt code from coverage.
_ANNOTATION = re.compile(
    r'\n(?:@(?:[\w.]+\.)?Generated\(\s*+(?:value\s*+=\s*+)?[{\[]?\s*+"'
    r'| {0,4}\[(?:global::)?(?:System\.CodeDom\.Compiler\.)?GeneratedCode(?:Attribute)?\("\w)'
)
_PAGE_MAKER = re.compile(
    r"""(?i)<meta name=["']?generator["']? content=["']?"""
    r"(?:docbook|docutils|doxygen|groff|hugo|javadoc|jekyll|latex2html|makeinfo|mkdocs|org.mode|pandoc|rustdoc|texi2)"
)
_SOURCE_MAP = re.compile(r"\n/[/*]# sourceMappingURL=\S+(?: \*/)?\s*\Z")
_MARKS = {
    **dict.fromkeys(("c#", "groovy", "java", "kotlin", "scala"), _ANNOTATION),
    **dict.fromkeys(("css", "javascript", "typescript"), _SOURCE_MAP),
    "html": _PAGE_MAKER,
}
"""What tools leave outside the comments at the top, by language."""


def lock_file(document: Document) -> str:
    return _ending(document, _LOCK_ENDINGS)


def minified(document: Document) -> str:
    return _ending(document, _MINIFIED_ENDINGS)


def vendored(document: Document) -> str:
    return _as_declared("linguist-vendored", document, _vendored_path)


def generated(document: Document) -> str:
    return _as_declared("linguist-generated", document, lambda it: _generated_path(it) or _generated_text(it))


def _as_declared(attribute: str, document: Document, guess: Callable[[Document], str]) -> str:
    """What the repo says of a file stands, either way."""
    declared = document.attributes.split()
    if attribute in declared:
        return f".gitattributes marks it {attribute}"
    return "" if f"-{attribute}" in declared else guess(document)


def _vendored_path(document: Document) -> str:
    folder = vendor_folder(document)
    return folder and f"it is in a {folder} folder"


def _generated_path(document: Document) -> str:
    path = "/" + document.path.lower()
    if name := _GENERATED_NAME.search(path):
        return f"its name ends in {name[0]}"
    if folder := _GENERATED_FOLDER.search(path):
        return f"it is in a {folder[1]} folder"
    return _ending(document, _GENERATED_ENDINGS)


def _generated_text(document: Document) -> str:
    line = banner_line(document) or _marked_line(document.text, document.language)
    return f"line {line} says that a tool wrote it" if line else ""


def _marked_line(text: str, language: str) -> int:
    mark = _MARKS[language].search(text) if language in _MARKS else None
    # In a long string or a page's template, it is what a generator writes.
    if not mark or text.count('"""', 0, mark.start()) % 2 or (language == "html" and "{{" in text):
        return 0
    return text.count("\n", 0, mark.start() + 1) + 1


def _ending(document: Document, endings: tuple[str, ...]) -> str:
    path = "/" + document.path.lower()
    if not path.endswith(endings):
        return ""
    return f"its name ends in {next(ending for ending in endings if path.endswith(ending)).lstrip('/')}"
