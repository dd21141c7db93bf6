"""Rows that are whole repositories, as in The Stack v3. Each file counts as a row with its repository's columns too."""

from collections.abc import Mapping
from typing import Any

from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.settings import ReadSettings

_FILES = "files"


def files_column(row: Mapping[str, Any], settings: ReadSettings) -> str:
    """Empty for a row that is one file."""
    for name, value in row.items():
        if isinstance(value, list) and name.strip().lower() == _FILES:
            holds_files = not value or any(isinstance(file, dict) for file in value)
            return name if holds_files and "text" not in Columns(tuple(row), settings).keys else ""
    return ""


def as_file(repository: Mapping[str, Any], column: str, file: Mapping[str, Any]) -> dict[str, Any]:
    """Where both have a column, the file's own value comes first."""
    row = {name: value for name, value in repository.items() if name != column}
    return row | {name: row.get(name) if value is None else value for name, value in file.items()}


def without_files(repo: str, place: str) -> Reject:
    return Reject(repo, "", "empty", f"{place}: the repository has no files")
