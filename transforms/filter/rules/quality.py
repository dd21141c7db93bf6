"""Applies the quality rules to a document."""

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.rules.settings import QualitySettings
from fimbeam.transforms.filter.rules.signals import SIGNALS, signals
from fimbeam.transforms.filter.rules.table import RULES

__all__ = ["SIGNALS", "check_quality", "signals"]


def check_quality(document: Document, settings: QualitySettings) -> None:
    """Raises a `Rejection` named after the first rule that the document breaks."""
    measured, language = signals(document.text), document.language
    for name, test, limit, exempt, only in RULES:
        if name in settings.off or (only and language not in only) or language in settings.exempt.get(name, exempt):
            continue
        if fault := test(document, measured, settings.limits.get(name, limit or 0)):
            raise Rejection(name, fault)
