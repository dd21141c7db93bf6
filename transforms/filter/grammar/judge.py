"""Which documents a grammar judges, and what becomes of them."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.grammar.examine import examine, telling_ending
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.guard import guarded

_TEMPLATES = (".in", ".template")


class _Verdict(NamedTuple):
    language: str = ""
    outline: bytes = b""
    reason: str = ""
    detail: str = ""


def has_grammar(document: Document) -> bool:
    """What an earlier run curated has a split, and was judged then. A template that is named as one is not damaged."""
    is_template = document.path.lower().endswith(_TEMPLATES)
    return document.language in GRAMMARS and not (document.fragment or document.split or is_template)


def check_grammars() -> None:
    missing = sorted({grammar.module for grammar in GRAMMARS.values() if find_spec(grammar.module) is None})
    if missing:
        wheels = " ".join(module.replace("_", "-") for module in missing)
        raise RequestError(f"Some grammars are not installed. Run: pip install {wheels}")


def parse_batch(batch: Batch, settings: tuple[GrammarSettings, bool]) -> Batch:
    return batch.holding(judge(batch, *settings))


def judge(batch: Batch, settings: GrammarSettings, outline: bool) -> Iterator[Document | Reject]:
    """Each document with the language whose grammar fits it and, if asked, its outline; or its rejection."""
    files = [(it.text.encode(), it.language, telling_ending(it.path)) for it in batch.documents if has_grammar(it)]

    def examined(places: list[int]) -> Iterator[_Verdict]:
        for it in guarded(examine, [(*files[place], settings, outline) for place in places], settings.timeout_seconds):
            yield _Verdict(reason=it.reason, detail=it.detail) if isinstance(it, Rejection) else _Verdict(*it)

    question = ("parse", settings, outline)
    verdicts = iter(batch.memo.answers(question, files, examined, _Verdict, batch.tally, _is_lasting))
    for document in batch.documents:
        if not has_grammar(document):
            yield document
        elif (verdict := next(verdicts)).reason:
            yield document.rejected(verdict.reason, verdict.detail)
        else:
            yield replace(document, language=verdict.language, outline=verdict.outline)


def _is_lasting(verdict: _Verdict) -> bool:
    """These two may say more of the machine than of the file."""
    return verdict.reason not in ("parser_timeout", "parser_crash")
