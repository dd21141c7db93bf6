"""Curation of one batch: read, cheap rules, scrub, parse, and stage the result as a part.

Scrubbing comes before any text is written, so that no secret reaches a work file, and before parsing, so that the
syntax offsets stay true.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.dedup.fingerprint import fingerprints
from fimbeam.transforms.engine.parts import by_part, count_rejects, document_tables, documents_of, reject_table
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.filter.grammar.judge import judge
from fimbeam.transforms.filter.rules.benchmarks import load_benchmarks
from fimbeam.transforms.filter.rules.quality import check_quality
from fimbeam.transforms.filter.rules.select import select
from fimbeam.transforms.mix.assign import SAMPLED_BYTES, repo_mark
from fimbeam.transforms.read.sources import read_source
from fimbeam.transforms.read.tasks import sources_in
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.scrub.scrub import scrub, scrub_text

_RECORD_BYTES = 200
"""What a record costs beside its text, so that a batch of tiny files is bounded too."""
_read_once = lru_cache(maxsize=1)(storage.read)
"""A work file is named by its content, so it never changes."""


@dataclass
class Batch:
    documents: list[Document] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)

    def add(self, record: Document | Reject) -> None:
        if isinstance(record, Reject):
            self.rejects.append(record)
        else:
            self.documents.append(record)

    def apply(self, step: Callable[[Document], Document | None]) -> None:
        """Keeps, changes or rejects each document. Those that an earlier run curated are left as they are."""
        kept = []
        for document in self.documents:
            try:
                kept.append(document if document.split else step(document) or document)
            except Rejection as rejection:
                self.rejects.append(document.rejected(rejection.reason, rejection.detail))
        self.documents = kept


def record_size(record: Document | Reject) -> int:
    return _RECORD_BYTES + (len(record.text) if isinstance(record, Document) else 0)


def batches(records: Iterable[Document | Reject], limit: int) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for record in records:
        batch.add(record)
        if (size := size + record_size(record)) >= limit:
            yield batch
            batch, size = Batch(), 0
    if size:
        yield batch


def apply_rules(batch: Batch, tally: Tally, recipe: Recipe, benchmarks: bytes) -> None:
    with tally.timing("rules"):
        batch.apply(lambda document: select(document, recipe.select))
        if recipe.run.runs("quality"):
            batch.apply(lambda document: check_quality(document, recipe.quality))
        if benchmarks:
            batch.apply(load_benchmarks(benchmarks).check)


def apply_scrub(batch: Batch, tally: Tally, recipe: Recipe) -> None:
    def scrubbed(document: Document) -> Document:
        document, replaced = scrub(document, recipe.scrub)
        for kind, count in replaced.items():
            tally.count(f"scrubbed/{kind}", count)
        if not document.text or document.text.isspace():
            raise Rejection("empty", "nothing is left without its licence header")
        return document

    def scrubbed_reject(reject: Reject) -> Reject:
        repo, path, detail = (scrub_text(text, recipe.scrub) for text in (reject.repo, reject.path, reject.detail))
        return replace(reject, repo=repo, path=path, detail=detail)

    if recipe.run.runs("scrub"):
        with tally.timing("scrub"):
            batch.apply(scrubbed)
            batch.rejects = list(map(scrubbed_reject, batch.rejects))


def apply_grammars(batch: Batch, tally: Tally, recipe: Recipe, outlines: bool) -> None:
    if recipe.run.runs("grammar"):
        with tally.timing("parse"):
            documents, batch.documents = batch.documents, []
            for record in judge(documents, recipe.grammar, outlines):
                batch.add(record)


@dataclass(frozen=True)
class Screen:
    """For a stream that only one worker can read: does the cheap steps, and leaves the rest to all the workers."""

    recipe: Recipe
    benchmarks: str
    """The work file of compiled benchmarks, if any."""

    def __call__(self, slices: list[Slice], output: Output) -> None:
        for number, batch in enumerate(self.screened(slices, self.recipe.read.batch_bytes, output.tally)):
            _put(batch, "source", f"{output.name}-{number}", output)

    def screened(self, slices: list[Slice], limit: int, tally: Tally) -> Iterator[Batch]:
        records = (record for source in sources_in(slices) for record in read_source(source, self.recipe.read))
        benchmarks = _read_once(self.benchmarks) if self.benchmarks else b""
        for batch in tally.timed("read", batches(records, limit)):
            apply_rules(batch, tally, self.recipe, benchmarks)
            apply_scrub(batch, tally, self.recipe)
            yield batch


@dataclass(frozen=True)
class Curate(Screen):
    outlines: bool

    def __call__(self, slices: list[Slice], output: Output) -> None:
        if slices[0].stream == "sources":
            screened = self.screened(slices, 2 * self.recipe.read.batch_bytes, output.tally)
        else:
            screened = map(batch_in, by_part(slices).values())
        for number, batch in enumerate(screened):
            apply_grammars(batch, output.tally, self.recipe, self.outlines)
            stage(batch, self.recipe, f"{output.name}-{number}", output)


def stage(batch: Batch, recipe: Recipe, part: str, output: Output) -> None:
    tally = output.tally
    if recipe.run.runs("dedup"):
        with tally.timing("dedup"):
            output.put(f"part/{part}", "fingerprints", fingerprints(batch.documents, part, recipe.dedup), part=part)
    with tally.timing("stage"):
        _put(batch, "part", part, output)
        count_rejects(batch.rejects, tally)
        tally.count("read", len(batch.documents) + len(batch.rejects))
        tally.count("staged/parts")
        tally.count("staged/files", len(batch.documents))
        tally.count("staged/curated_before", sum(bool(document.split) for document in batch.documents))
        tally.count("staged/sampleable", sum(min(len(document.text), SAMPLED_BYTES) for document in batch.documents))
        tally.sample("repos", map(repo_mark, {document.repo for document in batch.documents}))


def _put(batch: Batch, kind: str, part: str, output: Output) -> None:
    tables = (*document_tables(batch.documents), reject_table(batch.rejects))
    for stream, table in zip(("keys", "texts", "rejects"), tables, strict=True):
        output.put(f"{kind}/{part}", stream, table, part=part)


def batch_in(streams: dict[str, Slice]) -> Batch:
    documents = documents_of(streams["keys"].table(), streams["texts"].table())
    return Batch(documents, [Reject(**row) for row in streams["rejects"].table().to_pylist()])
