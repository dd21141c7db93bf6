"""Scrubs a batch: its documents, their columns, and the names and details of its rejects."""

from collections import Counter
from dataclasses import replace

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.scrub.scrub import scrub, scrub_text
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.staging.batch import Batch, Record


def scrub_batch(batch: Batch, settings: ScrubSettings) -> Batch:
    counts: Counter[str] = Counter()
    batch = batch.holding(_document(document, settings, counts) for document in batch.documents)
    for kind, count in counts.items():
        batch.tally.count("scrubbed", kind, amount=count)
    return replace(batch, rejects=[_reject(reject, settings) for reject in batch.rejects])


def _document(document: Document, settings: ScrubSettings, counts: Counter[str]) -> Record:
    if texts := {name: value for name, value in document.columns.items() if isinstance(value, str)}:
        scrubbed = {name: scrub_text(text, settings, counts) for name, text in texts.items()}
        document = replace(document, columns={**document.columns, **scrubbed})
    if document.split:
        return document
    document, replaced = scrub(document, settings)
    if replaced:
        counts.update(replaced)
    if not document.text or document.text.isspace():
        return document.rejected("empty", "nothing is left without its licence header")
    return document


def _reject(reject: Reject, settings: ScrubSettings) -> Reject:
    repo, path, detail = (scrub_text(text, settings) for text in (reject.repo, reject.path, reject.detail))
    return replace(reject, repo=repo, path=path, detail=detail)
