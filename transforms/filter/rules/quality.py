"""Applies the quality rules to a document."""

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.rules.settings import QualitySettings
from fimbeam.transforms.filter.rules.table import LIMIT_RULES, SHORT, SIGN_RULES


def check_quality(document: Document, settings: QualitySettings) -> None:
    """Raises a `Rejection` named after the first rule that the document breaks."""
    # A notebook has its kernel's language, but much of it is prose.
    text, language = document.text, "jupyter-notebook" if document.path.endswith(".ipynb") else document.language
    for name, look, exempt in SIGN_RULES:
        if (seen := look(document)) and settings.applies(name, language, exempt):
            raise Rejection(name, seen)
    if len(text) <= SHORT:
        return
    for name, measure, default, is_minimum, exempt, only in LIMIT_RULES:
        limit = settings.limits.get(name, default)
        # No count in a text can be above its length.
        if (only and language not in only) or len(text) <= limit or not settings.applies(name, language, exempt):
            continue
        value = measure(text)
        if value < limit if is_minimum else value > limit:
            side = "below" if is_minimum else "above"
            raise Rejection(name, f"{measure.__name__} is {round(value, 4):.10g}, {side} the limit of {limit:.10g}")
