"""Which columns of a data set hold what, and the document that a row stands for."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from fimbeam.transforms.core.document import Document, Reject, Value
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.normal import normal_columns, normal_path, normal_text
from fimbeam.transforms.read import commit_rows
from fimbeam.transforms.read.containers import container_kind
from fimbeam.transforms.read.documents import admit
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.text import decode
from fimbeam.transforms.syntax.languages import LANGUAGES, normal_language

# In order of preference.
_KNOWN = {
    "text": ("text", "content", "contents", "code", "whole_func_string", "original_string", "func_code_string"),
    "repo": ("repo", "repo_name", "max_stars_repo_name", "repository_name", "repository", "repo_path"),
    "path": ("path", "max_stars_repo_path", "func_path_in_repository", "file_path", "filepath", "file_name",
             "filename", "title"),
    "language": ("lang", "language"),
    "license": ("license", "licenses", "max_stars_repo_licenses", "detected_licenses", "licence"),
    "stars": ("stars", "max_stars_count", "star_events_count"),
    "description": ("description", "docstring", "func_documentation_string"),
}  # fmt: skip
# The other names of the text are CodeSearchNet's copies of one function.
_RIVAL_TEXTS = _KNOWN["text"][:5]
_NESTS = ("metadata", "meta", "github_metadata")
"""Columns that hold further ones. A row's own come first, and its text is never looked for there."""
_NESTED_NAMES = {
    field: [name for name in _KNOWN[field] if name != "title"]
    for field in ("repo", "path", "language", "license", "stars")
}
_NESTED = "\0nested"
_FUNCTION_COLUMNS = frozenset({"func_name", "whole_func_string", "func_code_string", "original_string"})
_JOINED_LICENSES = re.compile(r"[\w.+-]++(?>, ?[\w.+-]++)++")
_STARCODER_HEADER = re.compile(r"(?=<)(<reponame>[^\n<]+)?(<filename>[^\n<]+)?(<gh_stars>[0-9+-]+)?\n")


class Columns:
    """The meaning of a set of column names. The shard's `partition` gives the values that a row lacks."""

    def __init__(
        self, names: tuple[str, ...], settings: ReadSettings, partition: Mapping[str, str | None] | None = None
    ) -> None:
        self._settings = settings
        self._names = {name.strip().lower(): name for name in reversed(names)}
        self._fragment = not _FUNCTION_COLUMNS.isdisjoint(self._names)
        self._known = _KNOWN
        if settings.of_commits:
            self._known = _KNOWN | {field: own + _KNOWN.get(field, ()) for field, own in commit_rows.NAMES.items()}
        self.keys = {field: keys for field in self._known if (keys := self._find(field, names))}
        """For each field that is present, its column, followed by the keys below it if it is nested."""
        self.kept = {name: self._named(name, names) for name in settings.keep_columns}
        self._shared: dict[str, Any] = {}
        self._shared_kept: dict[str, Any] = {}
        if partition:
            folders = Columns(tuple(partition), settings)
            self._shared = {field: _at(partition, keys) for field, keys in folders.keys.items() if field != "text"}
            self._shared_kept = {name: _typed(_at(partition, keys)) for name, keys in folders.kept.items() if keys}
        self._nests = [] if settings.of_commits else [self._names[it] for it in _NESTS if it in self._names]
        present = _DETAILS if self._nests else (*self.keys, *self._shared)
        self._details = [(field, _DETAILS[field]) for field in _DETAILS if field in present]

    @property
    def wanted(self) -> set[str]:
        """The columns that need to be read."""
        return {keys[0] for keys in (*self.keys.values(), *self.kept.values()) if keys}.union(self._nests)

    def wanted_inside(self, column: str) -> set[str] | None:
        """The keys of a nested column that need to be read, in lower case. None is all of them."""
        own = [keys[1:] for keys in (*self.keys.values(), *self.kept.values()) if keys[:1] == (column,)]
        known = chain(*_NESTED_NAMES.values()) if column in self._nests else ()
        return None if () in own else {*known, *(below[0].lower() for below in own)}

    def _find(self, field: str, names: tuple[str, ...]) -> tuple[str, ...]:
        if named := getattr(self._settings, f"{field}_column", ""):
            return self._named(named, names)
        if field == "text" and len(self._rivals()) > 1:
            return ()
        # Only Data Prep Kit, whose text is `contents`, means a path by `title`.
        known = (name for name in self._known[field] if name != "title" or "contents" in self._names)
        return next(((self._names[name],) for name in known if name in self._names), ())

    def _named(self, named: str, names: tuple[str, ...]) -> tuple[str, ...]:
        for first, *below in ([named], named.split(".")):
            if column := first if first in names else self._names.get(first.lower()):
                return column, *below
        return ()

    def _rivals(self) -> list[str]:
        return [self._names[name] for name in _RIVAL_TEXTS if name in self._names]

    def complaint(self, row: Mapping[str, Any]) -> str:
        """Why a data set of rows like this one cannot be read, and what to do. Empty if it can."""
        listed = f"Its columns are: {', '.join(sorted(name[:40] for name in self._names.values())[:40])}."
        fields = (field for field in _KNOWN if field not in self._shared)
        asked = [(f"{it}_column", getattr(self._settings, f"{it}_column"), self.keys.get(it, ())) for it in fields]
        asked += [("keep_columns", name, keys) for name, keys in self.kept.items() if name not in self._shared_kept]
        for setting, named, keys in asked:
            if named and len(keys) != 1 and _at(row, keys) is None:
                return f"has no column {named!r}, which read.{setting} names. {listed}"
        if self._settings.of_commits and not {"text", "old_text", "description"} <= self.keys.keys():
            return f"holds no commits, which need old_contents, new_contents, and subject or message. {listed}"
        if "text" in self.keys:
            return ""
        if "new_contents" in self._names:
            return "holds commits. Add --objective commit, or name the column of one version in read.text_column."
        if rivals := self._rivals():
            return f"has the columns {' and '.join(rivals)}. Name the one that holds the code in read.text_column."
        if "blob_id" in self._names or {"files", "repo_name"} <= self._names.keys():
            return (
                "holds no text, only the ids of files, as The Stack v2 does. "
                "Fetch the files from Software Heritage and add them as a `content` column."
            )
        return f"has no text column that fimbeam knows. Name one in read.text_column. {listed}"

    def path_and_text(self, row: Mapping[str, Any]) -> tuple[str, str]:
        text = self._value(row, "text")
        return _string(self._value(row, "path")), text if isinstance(text, str) else ""

    def repo_of(self, row: Mapping[str, Any]) -> str:
        return _string(self._value(row, "repo"))

    def document(self, row: Mapping[str, Any], number: int, place: str) -> Document | Reject:
        """`place` names the file and line, for a rejection."""
        row = {**row, _NESTED: self._nested(row)} if self._nests else row
        repo, path = _string(self._value(row, "repo")), _string(self._value(row, "path"))
        if not self._settings.of_commits:
            return self._version(row, number, place, repo, path, "text")
        old_path, commit, message = (_string(self._value(row, it)) for it in ("old_path", "commit", "description"))
        version = partial(self._version, row, number, place, commit_rows.first_of(repo))
        old, new = version(old_path or path, "old_text"), version(path or old_path, "text")
        return commit_rows.change_of(old, new, commit, message)

    def _version(
        self, row: Mapping[str, Any], number: int, place: str, repo: str, path: str, field: str
    ) -> Document | Reject:
        path, text = normal_path(path), self._value(row, field)
        if isinstance(text, bytes):
            try:
                text = decode(text, self._settings.legacy_encoding)
            except Rejection as rejection:
                return Reject(repo, path, rejection.reason, f"{place}: {rejection.detail}")
        if not isinstance(text, str):
            fault = "no text" if text is None else f"the text is of type {type(text).__name__}"
            return Reject(repo, path, "malformed_row", f"{place}: {fault}")
        if "max_stars_repo_name" in self._names and (header := _STARCODER_HEADER.match(text)):
            text = text[header.end() :]
        details = {field: convert(self._value(row, field)) for field, convert in self._details}
        result = admit(repo, path, text, number, self._settings, fragment=self._fragment, **details)
        if isinstance(result, Reject) and not path:
            return replace(result, detail=f"{place}: {result.detail}".removesuffix(": "))
        return replace(result, columns=self.kept_values(row)) if self.kept and isinstance(result, Document) else result

    def kept_values(self, row: Mapping[str, Any]) -> dict[str, Value]:
        values = {name: _at(row, keys) for name, keys in self.kept.items()}
        shared = {name: value for name, value in self._shared_kept.items() if values[name] is None}
        return normal_columns(values | shared)

    def _value(self, row: Mapping[str, Any], field: str) -> Any:
        value = _at(row, self.keys.get(field, ()))
        value = self._shared.get(field) if value is None else value
        return row[_NESTED].get(field) if value is None and _NESTED in row else value

    def _nested(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that the nested columns give."""
        inner = {name.strip().lower(): it for nest in self._nests[::-1] for name, it in _mapping(row.get(nest)).items()}
        # datatrove notes there which shard a row came from, and its natural language.
        shard = _string(inner.get("file_path"))
        if shard.startswith("/") or "://" in shard or container_kind(shard):
            del inner["file_path"]
        found = {
            field: next((inner[name] for name in names if inner.get(name) is not None), None)
            for field, names in _NESTED_NAMES.items()
            if not getattr(self._settings, f"{field}_column")
        }
        return found if _language(found.get("language")) in LANGUAGES else found | {"language": None}


def _at(row: Any, keys: tuple[str, ...]) -> Any:
    value = row.get(keys[0]) if keys else None
    for key in keys[1:]:
        value = _mapping(value).get(key)
    return value


def _mapping(value: Any) -> Mapping[str, Any]:
    """A nested column: a struct, JSON as text, or a map, which Arrow gives as pairs."""
    if isinstance(value, dict):
        return value
    with suppress(ValueError, TypeError, RecursionError):
        pairs = msgspec.json.decode(value, type=dict).items() if isinstance(value, str) else value
        return {name: inner for name, inner in pairs if isinstance(name, str)}
    return {}


def _typed(text: str | None) -> Any:
    """A folder's name has lost the value's type. `007` and `1.10` stay text."""
    with suppress(ValueError, RecursionError):
        if text and isinstance(value := json.loads(text), int | float) and json.dumps(value) == text:
            return value
    return text


def _string(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value) if isinstance(value, int) else ""


def _language(value: Any) -> str:
    """A number whose name is lost says nothing, and nor do several languages. The file's name then decides."""
    if isinstance(value, list) and len(value) == 1:
        [value] = value
    name = _string(value)
    return "" if name.lstrip("-").isdigit() else normal_language(name)


def _license(value: Any) -> str:
    """Several licences become one SPDX expression. A list says that all were found, not that one may be chosen."""
    if isinstance(value, str) and _JOINED_LICENSES.fullmatch(value):
        value = value.split(",")
    if isinstance(value, list):
        return " AND ".join(sorted({_string(item).strip() for item in value} - {""}))
    return _string(value).strip()


def _stars(value: Any) -> int:
    try:
        return -1 if value is None else min(max(int(float(value)), -1), 2**31 - 1)
    except (TypeError, ValueError, OverflowError):
        return -1


_DETAILS: dict[str, Callable[[Any], Any]] = {
    "language": _language,
    "license": _license,
    "stars": _stars,
    "description": lambda value: normal_text(_string(value)),
}
