"""Hugging Face's `ClassLabel`: a column holds numbers, and the file's metadata the names that they stand for."""

import json
from typing import Any

import pyarrow as pa

Labels = list[str] | dict[str, "Labels"]
"""A column's names; or those of the columns, or nested keys, that have any."""


def labels_of(schema: pa.Schema) -> Labels:
    try:
        return _labels(json.loads(schema.metadata[b"huggingface"])["info"]["features"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return {}


def _labels(feature: Any) -> Labels:
    if isinstance(feature, list):
        return _labels(feature[0])
    if not isinstance(feature, dict):
        return {}
    if feature.get("_type") == "ClassLabel":
        return list(map(str, feature.get("names") or ()))
    if isinstance(feature.get("_type"), str):
        # Each kind of list has its items described under this key.
        return _labels(feature.get("feature"))
    return {key: labels for key, inner in feature.items() if (labels := _labels(inner))}


def named(value: Any, labels: Labels) -> Any:
    """The row or value with names in place of its numbers. A number without a name, such as -1, is a missing value."""
    if isinstance(value, list):
        return [named(item, labels) for item in value]
    if isinstance(labels, dict) and isinstance(value, dict):
        return value | {key: named(value[key], labels[key]) for key in labels.keys() & value.keys()}
    if isinstance(labels, list) and isinstance(value, int):
        return labels[value] if 0 <= value < len(labels) else None
    return value
