"""Includes and excludes documents by language, path and licence."""

from fnmatch import fnmatchcase
from functools import lru_cache

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.rules import globs, licenses
from fimbeam.transforms.filter.rules.settings import SelectSettings, language_set


def select(document: Document, settings: SelectSettings) -> None:
    """Raises a `Rejection` if the settings do not want the document."""
    if settings.languages and document.language not in language_set(settings.languages):
        raise Rejection("excluded_language", f"{document.language or 'unknown'} is not in select.languages")
    if settings.exclude_languages and document.language in language_set(settings.exclude_languages):
        raise Rejection("excluded_language", f"{document.language or 'unknown'} is in select.exclude_languages")
    if settings.paths and not globs.matches(document.path, settings.paths):
        raise Rejection("excluded_path", "it matches nothing in select.paths")
    if settings.exclude_paths and globs.matches(document.path, settings.exclude_paths):
        raise Rejection("excluded_path", "it matches select.exclude_paths")
    if settings.licenses or settings.exclude_licenses:
        # A file's own line is more exact than a column, which is usually its repo's licence.
        declared = licenses.declared(document.text)
        expression = declared or document.license
        if not _is_permitted(expression, settings.licenses, settings.exclude_licenses):
            source = "its SPDX line" if declared else "its licence"
            raise Rejection("excluded_license", f"{source} is {expression[:200] or licenses.UNKNOWN}")


@lru_cache(maxsize=1024)
def _is_permitted(expression: str, wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> bool:
    return licenses.permits(
        expression, lambda name: (not wanted or _is_in(name, wanted)) and not _is_in(name, unwanted)
    )


def _is_in(name: str, patterns: tuple[str, ...]) -> bool:
    names = ["-".join(pattern.lower().split()) for pattern in patterns]
    return any(fnmatchcase(spelling, glob) for spelling in licenses.spellings(name) for glob in names)
