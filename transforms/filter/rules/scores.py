"""Keeps the documents whose scores, or kept columns, reach their thresholds."""

import math
from collections.abc import Mapping
from typing import Any

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.staging.batch import Batch, Record
from fimbeam.transforms.syntax.languages import normal_language

MinScores = Mapping[str, float | dict[str, float]]
DEFAULT = "default"


def thresholds(min_scores: MinScores) -> dict[str, dict[str, float]]:
    """For each score, the least value by language."""
    tables = {name: least if isinstance(least, dict) else {DEFAULT: least} for name, least in min_scores.items()}
    return {name: {normal_language(key): least for key, least in tables[name].items()} for name in sorted(tables)}


def check_scores(batch: Batch, by_score: dict[str, dict[str, float]]) -> Batch:
    return batch.holding(_checked(document, by_score) for document in batch.documents)


def _checked(document: Document, by_score: dict[str, dict[str, float]]) -> Record:
    for name, by_language in by_score.items():
        least, score = by_language.get(document.language, by_language.get(DEFAULT)), document.columns.get(name)
        if least is None:
            continue
        if math.isnan(number := _number(score)):
            return document.rejected("no_score", f"{name} is {'missing' if score is None else 'not a number'}")
        if number < least:
            return document.rejected("low_score", f"{name} is {number:.10g}, below {least:.10g}")
    return document


def _number(score: Any) -> float:
    """Exports often hold numbers as text."""
    try:
        return float(score)
    except (TypeError, ValueError):
        return math.nan
