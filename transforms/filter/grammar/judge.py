"""Hands each document to a parser in a child process, so that a crash or a hang costs that file alone."""

import threading
from dataclasses import replace
from importlib.util import find_spec

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.grammar.examine import examine
from fimbeam.transforms.filter.grammar.languages import GRAMMARS
from fimbeam.transforms.filter.grammar.settings import GrammarSettings

_thread = threading.local()


def has_grammar(document: Document) -> bool:
    return document.language in GRAMMARS and not document.fragment


def check_grammars() -> None:
    missing = sorted({grammar.module for grammar in GRAMMARS.values() if find_spec(grammar.module) is None})
    if missing:
        wheels = " ".join(module.replace("_", "-") for module in missing)
        raise RequestError(f"Some grammars are not installed. Run: pip install {wheels}")


def judge(document: Document, settings: GrammarSettings, outline: bool) -> Document:
    """The document, with the language whose grammar fits it and, if asked, its outline. Raises `Rejection`.

    A header that proves to be Objective-C comes back unparsed, under that name, for which there is no grammar.
    """
    if not hasattr(_thread, "child"):
        _thread.child = Child()
    request = document.text.encode(), document.language, document.path, settings, outline
    try:
        language, packed = _thread.child.call(examine, *request, seconds=settings.timeout_seconds)
    except ChildDied as death:
        if death.timed_out:
            raise Rejection("parser_timeout", f"no result after {settings.timeout_seconds} s") from None
        raise Rejection("parser_crash", str(death)) from None
    return replace(document, language=language, outline=packed)
