"""The checks that a file passes on its way to a document. They are the same in every input format."""

from collections.abc import Callable
from typing import Any

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.notebooks import NOTEBOOK, notebook_script
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File
from fimbeam.transforms.read.text import decode
from fimbeam.transforms.syntax.languages import language_of, needs_text


def screen(file: File, settings: ReadSettings) -> Reject | None:
    """The rejection that needs no look inside the file, if there is one."""
    named = language_of(file.path)
    language = file.declared.language or named
    if file.fault:
        return Reject(file.repo, file.path, file.fault, "", language)
    if not language and not needs_text(file.path):
        hint = 'to read it, name it as an input or set read.kind = "dataset"' if container_kind(file.path) else ""
        return Reject(file.repo, file.path, "unknown_type", hint)
    limit = settings.max_record_bytes if NOTEBOOK in (language, named) else settings.max_file_bytes
    if file.size > limit:
        return Reject(file.repo, file.path, "too_large", _excess(file.size, limit), language)
    return None


def file_document(file: File, read: Callable[[], bytes], number: int, settings: ReadSettings) -> Document | Reject:
    """A file of a tree or an archive. `read` is called only if its name and size allow."""
    if reject := screen(file, settings):
        return reject
    language, attributes, license = file.declared
    try:
        text = decode(read(), settings.legacy_encoding)
    except Rejection as rejection:
        return Reject(file.repo, file.path, rejection.reason, rejection.detail, language or language_of(file.path))
    result = admit(file.repo, file.path, text, number, settings, language, attributes=attributes, license=license)
    return result.rejected("unknown_type") if isinstance(result, Document) and not result.language else result


def admit(
    repo: str, path: str, raw: str, number: int, settings: ReadSettings, language: str = "", **details: Any
) -> Document | Reject:
    """The document, with its text in normal form, its language named and its other fields as given; or why not."""
    text = normal_text(raw)
    named = language_of(path, text)
    # Data sets file TSX under TypeScript, whose grammar does not take it.
    if not language or (language == "typescript" and named == "tsx"):
        language = named
    try:
        _check_content(text)
        if language == NOTEBOOK or (named == NOTEBOOK and text.startswith("{")):
            _check_size(raw, settings.max_record_bytes)
            text, language = notebook_script(text)
            details["fragment"] = True
            _check_content(text)
            raw = text
        # With its own line ends, so that a row has the size that its file has on disk.
        _check_size(raw, settings.max_file_bytes)
    except Rejection as rejection:
        return Reject(repo, path, rejection.reason, rejection.detail, language)
    return Document(repo, path, text, language, input=number, **details)


def _check_size(text: str, limit: int) -> None:
    if 4 * len(text) > limit and (size := len(text.encode())) > limit:
        raise Rejection("too_large", _excess(size, limit))


def _check_content(text: str) -> None:
    if "\0" in text:
        raise Rejection("binary", "holds NUL, as binaries and UTF-16 with no byte-order mark do")
    if not text or text.isspace():
        raise Rejection("empty")


def _excess(size: int, limit: int) -> str:
    return f"{size} bytes, limit {limit}"
