"""Includes and excludes documents by repository, language, path and licence."""

from dataclasses import dataclass
from functools import lru_cache

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.filter.rules import globs, licenses
from fimbeam.transforms.filter.rules.repos import entries_naming
from fimbeam.transforms.filter.rules.settings import SelectSettings, language_set


@dataclass(frozen=True)
class Selection:
    settings: SelectSettings
    repos: Blob | None = None
    """From `compile_repos`."""


def select(document: Document, selection: Selection) -> None:
    """Raises a `Rejection` if the settings do not want the document."""
    settings = selection.settings
    if selection.repos:
        if settings.repos and not entries_naming(document.repo, "repos", selection.repos):
            raise Rejection("excluded_repo", "it matches nothing in select.repos")
        if entries_naming(document.repo, "exclude_repos", selection.repos):
            raise Rejection("excluded_repo", "it matches select.exclude_repos")
    if settings.languages and document.language not in language_set(settings.languages):
        raise Rejection("excluded_language", f"{document.language or 'unknown'} is not in select.languages")
    if settings.exclude_languages and document.language in language_set(settings.exclude_languages):
        raise Rejection("excluded_language", f"{document.language or 'unknown'} is in select.exclude_languages")
    if settings.paths and not globs.matches(document.path, settings.paths, document.repo):
        raise Rejection("excluded_path", "it matches nothing in select.paths")
    if settings.exclude_paths and globs.matches(document.path, settings.exclude_paths, document.repo):
        raise Rejection("excluded_path", "it matches select.exclude_paths")
    if settings.licenses or settings.exclude_licenses:
        expression, source = license_of(document)
        if not _is_permitted(expression, settings.licenses, settings.exclude_licenses):
            raise Rejection("excluded_license", f"{source} is {expression[:200] or licenses.UNKNOWN}")


def license_of(document: Document) -> tuple[str, str]:
    """The expression and where it stands. A file's own line is more exact than its repo's licence."""
    declared = licenses.declared(document.text)
    return (declared, "its SPDX line") if declared else (document.license, "its licence")


@lru_cache(maxsize=1024)
def _is_permitted(expression: str, wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> bool:
    return licenses.permits(
        expression, lambda name: (not wanted or licenses.is_in(name, wanted)) and not licenses.is_in(name, unwanted)
    )
