"""What a user's step may give back. Later stages rely on a document's normal form, so it is restored here."""

from dataclasses import fields, replace
from typing import Any

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import one_line
from fimbeam.transforms.core.normal import normal_columns, normal_path, normal_text, without_surrogates
from fimbeam.transforms.staging.batch import Record
from fimbeam.transforms.syntax.languages import normal_language

_TYPES = {field.name: field.type for field in fields(Document) if isinstance(field.type, type)}


def accepted(result: object, document: Document) -> Record:
    """Raises `TypeError` or `ValueError` for what cannot be used."""
    if result is document and not document.columns:
        return document
    if isinstance(result, Reject):
        if not isinstance(result.reason, str) or not result.reason.strip():
            raise ValueError(f"a reject needs a reason in words, and it gave {result.reason!r}")
        return document.rejected(one_line(result.reason.strip()), without_surrogates(str(result.detail)))
    if not isinstance(result, Document):
        raise TypeError(f"it gave {type(result).__name__}. Return the document, a changed one, or a reject")
    if not all(isinstance(name, str) and name for name in result.columns):
        raise TypeError("a column's name must be a string that is not empty")
    changes = {name: getattr(result, name) for name in _TYPES if getattr(result, name) != getattr(document, name)}
    changes.pop("input", None)
    if changes and document.split:
        raise ValueError(f"it changed the {min(changes)} of a file that an earlier build curated, which is final")
    return _changed(replace(document, columns=normal_columns(result.columns)), changes)


def _changed(document: Document, changes: dict[str, Any]) -> Record:
    for name, value in changes.items():
        if name in ("split", "outline"):
            raise ValueError(f"it set the {name}, which later stages decide")
        if not isinstance(value, _TYPES[name]):
            raise TypeError(f"its {name} is {type(value).__name__}, and must be {_TYPES[name].__name__}")
        if isinstance(value, str):
            normal = {"path": normal_path, "language": normal_language}.get(name, normal_text)
            changes[name] = normal(without_surrogates(value))
    if "text" in changes:
        if not changes["text"].strip():
            return document.rejected("empty", "a step left nothing of it")
        changes["outline"] = b""
    return replace(document, **changes) if changes else document
