"""Applies the quality rules to a document."""

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.rules.settings import QualitySettings
from fimbeam.transforms.filter.rules.table import PROSE_RULES, RULES, SHORT, Limit, Sign
from fimbeam.transforms.syntax.languages import PROSE


def check_quality(document: Document, settings: QualitySettings) -> None:
    """Raises a `Rejection` named after the first rule that the document breaks."""
    # A notebook has its kernel's language, but much of it is prose.
    language = "jupyter-notebook" if document.path.endswith(".ipynb") else document.language
    for rule in PROSE_RULES if document.language == PROSE else RULES:
        seen = rule.look(document) if isinstance(rule, Sign) else _excess(rule, document.text, language, settings)
        if seen and settings.applies(rule.name, language, rule.exempt):
            raise Rejection(rule.name, seen)


def _excess(rule: Limit, text: str, language: str, settings: QualitySettings) -> str:
    name, measure, default, is_minimum, _, only = rule
    limit = settings.limits.get(name, default)
    # No count in a text can be above its length.
    if len(text) <= SHORT or len(text) <= limit or (only and language not in only):
        return ""
    value = measure(text)
    if value >= limit if is_minimum else value <= limit:
        return ""
    side = "below" if is_minimum else "above"
    return f"{measure.__name__} is {round(value, 4):.10g}, {side} the limit of {limit:.10g}"
