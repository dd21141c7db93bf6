"""The tables beside the rows: the columns of `index/`, `rejected/`, `skipped/`, `scrubbed/` and `documents/`."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import fields
from typing import Any

import pyarrow as pa

from fimbeam.transforms.core.document import Document, Reject, Replacement, Value
from fimbeam.transforms.dataset.signals import SIGNALS

_TYPES: dict[Any, Any] = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), bytes: pa.binary()}
FIELDS = {field.name: _TYPES[field.type] for field in fields(Document) if field.name != "columns"}
"""A document's fields, but for the user's own columns."""

FINGERPRINTS = pa.schema({"text_hash": pa.binary(16), "minhash": pa.binary()})
"""What the index keeps for later runs. `minhash` is null for short files, and where `near` was off."""
INDEX = ("id", "repo", "path", "language", "split", "size", "copies", "tokens", *FINGERPRINTS.names)
REJECTS = pa.schema({field.name: pa.string() for field in fields(Reject)})
REPLACEMENTS = pa.schema({field.name: _TYPES[field.type] for field in fields(Replacement)})
_RELEASED = ("repo", "path", "language", "license", "stars", "fragment", "split", "text", "description", "outline")
"""The fields that every `documents/` has. Never add to these: a later field is written after them, and is optional."""
_UNSTORED = ("input", "attributes")
_LATER = tuple(name for name in FIELDS if name not in (*_RELEASED, *_UNSTORED))
DOCUMENTS = ("id", "size", *_RELEASED, *SIGNALS, *_LATER)

_MARK, _USER_COLUMNS = b"fimbeam", b"fimbeam.columns"


def kept_file(detail: str) -> str:
    """The file that a duplicate's detail names: `same as repo/path`, or `87% like repo/path`."""
    match = re.fullmatch(r"(?:commit \S+: )?(?:same as|\d+% like) (.*)", detail, re.DOTALL)
    return match[1] if match else ""


def column_type(kinds: Collection[str]) -> str:
    """The type of a user's column whose values have these Python types. A mix is text."""
    for allowed, alias in (({"bool"}, "bool"), ({"int"}, "int64"), ({"int", "float"}, "float64")):
        if allowed.issuperset(kinds):
            return alias
    return "string"


def marked(table: pa.Table, folder: str) -> pa.Table:
    return table.replace_schema_metadata({_MARK: folder, **(table.schema.metadata or {})})


def with_user_columns(table: pa.Table, rows: list[Mapping[str, Value]], types: Mapping[str, str]) -> pa.Table:
    """The table with a column for each of the types. Its metadata says which they are, and what they were named."""
    names: dict[str, str] = {}
    reserved = {*INDEX, *DOCUMENTS, *table.column_names}
    for name, alias in types.items():
        stored = name
        while stored in reserved or (stored != name and stored in (*types, *names)):
            stored = f"user_{stored}"
        values = [_converted(row.get(name), alias) for row in rows]
        table = table.append_column(stored, pa.array(values, alias))
        names[stored] = name
    return table.replace_schema_metadata({_USER_COLUMNS: json.dumps(names)})


def _converted(value: Value | None, alias: str) -> Value | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value) if alias == "string" else float(value) if alias == "float64" else value


class Curated:
    """How a shard of `documents/` is read, whichever release wrote it."""

    def __init__(self, schema: pa.Schema) -> None:
        self.user_columns: dict[str, str] = json.loads(schema.metadata.get(_USER_COLUMNS, b"{}"))
        """Their names in a document, by their names in the shard."""
        self.user_columns = {stored: name for stored, name in self.user_columns.items() if stored in schema.names}
        self.holds_diffs = "commit" in schema.names and "commit" not in self.user_columns
        self.fields = [name for name in (*_RELEASED, *_LATER) if name in schema.names and name not in self.user_columns]

    @staticmethod
    def fits(schema: pa.Schema) -> bool:
        """Tools keep a table's metadata when they drop its columns, so the mark alone is not enough."""
        return (schema.metadata or {}).get(_MARK) == b"documents" and set(_RELEASED) <= set(schema.names)

    def document(self, row: Mapping[str, Any], number: int, kept: Mapping[str, Value]) -> Document:
        columns = {name: row[stored] for stored, name in self.user_columns.items() if row[stored] is not None}
        values = {name: row[name] for name in self.fields if row[name] is not None}
        return Document(**values, input=number, columns={**kept, **columns})
