"""Spares a rule the documents that passed it in an earlier build."""

from dataclasses import fields, replace
from functools import partial
from operator import attrgetter
from typing import Any

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.engine.memo import keys_of
from fimbeam.transforms.staging.batch import Batch, Step

_CONTENT = attrgetter(*(field.name for field in fields(Document) if field.name != "input"))


def sparing(step: Step) -> Step:
    """For a rule that looks at each document alone. A rejection is not kept, since it may hold a name."""
    return replace(step, function=partial(_on_new_documents, step))


def _on_new_documents(step: Step, batch: Batch, settings: Any) -> Batch:
    if not batch.memo.lasts:
        return step.function(batch, settings)
    keys = keys_of(step, map(_CONTENT, batch.documents))
    known = batch.memo.recall(keys, batch.tally)
    keyed = list(zip(keys, batch.documents, strict=True))
    done = step.function(replace(batch, documents=[it for key, it in keyed if key not in known]), settings)
    untouched = set(map(id, done.documents))
    batch.memo.keep({key: b"" for key, document in keyed if id(document) in untouched}, batch.tally)
    return replace(done, documents=[*(document for key, document in keyed if key in known), *done.documents])
