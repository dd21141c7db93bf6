"""The checks that a file passes on its way to a document. They are the same in every input format."""

from collections.abc import Callable
from dataclasses import replace

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.languages import language_of, needs_text
from fimbeam.transforms.read.notebooks import NOTEBOOK, notebook_script
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File
from fimbeam.transforms.read.text import decode, normal_text


def screen(file: File, settings: ReadSettings) -> Reject | None:
    """The rejection that needs no look inside the file, if there is one."""
    language = language_of(file.path)
    if file.fault:
        return Reject(file.repo, file.path, file.fault, "", language)
    if not language and not needs_text(file.path):
        hint = 'to read it, name it as an input or set read.kind = "dataset"' if container_kind(file.path) else ""
        return Reject(file.repo, file.path, "unknown_type", hint)
    limit = settings.max_record_bytes if language == NOTEBOOK else settings.max_file_bytes
    if file.size > limit:
        return Reject(file.repo, file.path, "too_large", _excess(file.size, limit), language)
    return None


def file_document(file: File, read: Callable[[], bytes], number: int, settings: ReadSettings) -> Document | Reject:
    """A file of a tree or an archive. `read` is called only if its name and size allow."""
    if reject := screen(file, settings):
        return reject
    try:
        text = decode(read())
    except Rejection as rejection:
        return Reject(file.repo, file.path, rejection.reason, rejection.detail, language_of(file.path))
    result = admit(Document(file.repo, file.path, text, input=number), settings)
    return result.rejected("unknown_type") if isinstance(result, Document) and not result.language else result


def admit(raw: Document, settings: ReadSettings) -> Document | Reject:
    """The document with its text in normal form and its language named, or why it cannot be used."""
    text, fragment = normal_text(raw.text), raw.fragment
    named = language_of(raw.path, text)
    # Data sets file TSX under TypeScript, whose grammar does not take it.
    language = named if (raw.language, named) == ("typescript", "tsx") else raw.language or named
    try:
        if language == NOTEBOOK or (named == NOTEBOOK and text.startswith("{")):
            _check_size(raw.text, settings.max_record_bytes)
            _check_content(text)
            (text, language), fragment = notebook_script(text), True
            _check_size(text, settings.max_file_bytes)
        else:
            # Before normalising, so that a row has the size that its file has on disk.
            _check_size(raw.text, settings.max_file_bytes)
        _check_content(text)
    except Rejection as rejection:
        return Reject(raw.repo, raw.path, rejection.reason, rejection.detail, language)
    return replace(raw, text=text, language=language, fragment=fragment)


def _check_size(text: str, limit: int) -> None:
    if 4 * len(text) > limit and (size := len(text.encode())) > limit:
        raise Rejection("too_large", _excess(size, limit))


def _check_content(text: str) -> None:
    if "\0" in text:
        raise Rejection("binary")
    if not text or text.isspace():
        raise Rejection("empty")


def _excess(size: int, limit: int) -> str:
    return f"{size} bytes, limit {limit}"
