"""Which documents a grammar judges, and what becomes of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.grammar.examine import examine
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.guard import guarded

_TEMPLATES = (".in", ".template")


def has_grammar(document: Document) -> bool:
    """What an earlier run curated has a split, and was judged then. A template that is named as one is not damaged."""
    is_template = document.path.lower().endswith(_TEMPLATES)
    return document.language in GRAMMARS and not (document.fragment or document.split or is_template)


def check_grammars() -> None:
    missing = sorted({grammar.module for grammar in GRAMMARS.values() if find_spec(grammar.module) is None})
    if missing:
        wheels = " ".join(module.replace("_", "-") for module in missing)
        raise RequestError(f"Some grammars are not installed. Run: pip install {wheels}")


def judge(documents: Sequence[Document], settings: GrammarSettings, outline: bool) -> Iterator[Document | Reject]:
    """Each document with the language whose grammar fits it and, if asked, its outline; or its rejection."""
    calls = [(it.text.encode(), it.language, it.path, settings, outline) for it in documents if has_grammar(it)]
    answers = iter(guarded(examine, calls, settings.timeout_seconds))
    for document in documents:
        if not has_grammar(document):
            yield document
        elif isinstance(answer := next(answers), Rejection):
            yield document.rejected(answer.reason, answer.detail)
        else:
            yield replace(document, language=answer[0], outline=answer[1])


def parse_batch(batch: Batch, settings: tuple[GrammarSettings, bool]) -> Batch:
    return batch.holding(judge(batch.documents, *settings))
