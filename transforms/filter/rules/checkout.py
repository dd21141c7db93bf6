"""What git leaves in a file in the place of its content. Each function says what it saw, or returns nothing."""

import re
from posixpath import basename, splitext

from fimbeam.transforms.core.document import Document

_LFS_POINTER = re.compile(r"version https?://\S+/(?:spec/v1|v/2)\n(?:ext-.*\n){0,10}oid sha256:\w+\nsize \d+\s*\Z")
_PATH = re.compile(r"\.\./[\w./@+ -]+|[\w./+-][\w./@+-]*")
_LONGEST_PATH = 1024

# Git labels its markers, which an underline is not. The two labels here are those of edits in prompts.
_CONFLICT_START = re.compile(r"(?m)^(<{7,9}) (?!SEARCH$|ORIGINAL$)")
# Whatever is left open runs to the end, so no part of the text is scanned twice.
_LISTINGS = {
    "markdown": re.compile(r"(?ms)^[ \t]*+(`{3,}+(?![^\n`]*+`)|~{3,}+).*?(?:^[ \t]*+\1|\Z)|<pre\b.*?(?:</pre>|\Z)"),
    "asciidoc": re.compile(r"(?ms)^(-{4,}+|\.{4,}+|```).*?(?:^\1|\Z)"),
    "html": re.compile(r"(?is)<pre\b.*?(?:</pre>|\Z)"),
    "org": re.compile(r"(?is)#\+begin_.*?(?:#\+end_|\Z)"),
    "tex": re.compile(r"(?is)\\begin\{(verbatim|lstlisting|minted)\}.*?(?:\\end\{\1\}|\Z)"),
}
_LISTINGS["typst"] = _LISTINGS["markdown"]


def lfs_pointer(document: Document) -> str:
    return "`git lfs pull` fetches the real file" if _LFS_POINTER.match(document.text) else ""


def link_as_text(document: Document) -> str:
    """Where links are off, as on Windows, git writes a link's target as its text, with no line end."""
    text = document.text
    if len(text) > _LONGEST_PATH or not _PATH.fullmatch(target := text.removesuffix("\n")):
        return ""
    name, target_name = basename(document.path), basename(target)
    extension = splitext(name)[1].lower()
    leads_up = target.startswith("../")
    names_its_like = target.lower().endswith(extension) if extension else "/" in target and name == target_name
    if target == text:
        is_link = leads_up or names_its_like
    else:
        is_link = leads_up and names_its_like and document.language != "shell"
    return "it holds only a path" if is_link else ""


def merge_conflict(document: Document) -> str:
    text = document.text
    if "<<<<<<<" not in text or _has_grammar(document):
        return ""
    if listing := _LISTINGS.get(document.language):
        text = listing.sub(lambda block: "\n" * block[0].count("\n"), text)
    if not (start := _CONFLICT_START.search(text)):
        return ""
    size = len(start[1])
    middle = text.find(f"\n{'=' * size}\n", start.start())
    if middle < 0 or text.find(f"\n{'>' * size}", middle) < 0:
        return ""
    line = text.count("\n", 0, start.start()) + 1
    return f"{line}:1: a merge left its markers"


def _has_grammar(document: Document) -> bool:
    """The grammar filter judges those, under its own setting."""
    from fimbeam.transforms.syntax.grammars import GRAMMARS

    return document.language in GRAMMARS
