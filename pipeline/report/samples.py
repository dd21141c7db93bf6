"""A few examples to show, from the first rows. The rows are shuffled, so these are typical."""

from itertools import islice
from typing import NamedTuple

from fimbeam.pipeline.inspection.built import Built, Record, full_name
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.pipeline.inspection.excerpts import captions, shortened
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.objectives.base import Segment

_SAMPLES = 4
_CANDIDATES = 48
_END_LINES = 4
_LISTED_PIECES = 4


class Sample(NamedTuple):
    captions: list[tuple[str, list[str]]]
    segments: list[Segment]


def samples(built: Built) -> list[Sample]:
    if not built.manifest["rows"]:
        records = built.records("documents", ("repo", "path", "language", "text"))
        return list(map(_of_document, islice(records, _SAMPLES)))
    chosen = _varied(_candidates(built), built.manifest["counts"]["spans"])
    documents = built.documents({piece.document_id for example in chosen for piece in example.pieces[-_LISTED_PIECES:]})
    shown = []
    for example in chosen:
        listed = captions(example, documents, built)[-_LISTED_PIECES:]
        shown.append(Sample(listed, shortened(built.objective.segments(example), _END_LINES)))
    # Those of a like height stand side by side.
    return sorted(shown, key=lambda sample: -sum(text.count("\n") for _, text in sample.segments))


def _candidates(built: Built) -> list[Example]:
    """From the first shard, unless that has too few."""
    examples: list[Example] = []
    for shard, *_ in built.shards(next(iter(built.manifest["counts"]["splits"]))):
        examples += [example for example, _ in islice(whole_examples(enumerate(shard), built.columns), _CANDIDATES)]
        if len(examples) >= _SAMPLES:
            break
    return examples


def _of_document(record: Record) -> Sample:
    listed = [(full_name(record), [record["language"]])]
    return Sample(listed, shortened([Segment("text", record["text"])], _END_LINES))


def _varied(examples: list[Example], spans: dict[str, int]) -> list[Example]:
    """The first of each span kind, the commonest kinds first, and then the second of each."""
    kinds = [example.pieces[-1].span_kind for example in examples]
    order = sorted(range(len(kinds)), key=lambda at: (kinds[:at].count(kinds[at]), -spans.get(kinds[at], 0), at))
    return [examples[at] for at in order[:_SAMPLES]]
