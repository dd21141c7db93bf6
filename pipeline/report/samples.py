"""A few examples to show, from the first rows of the first shard. The rows are shuffled, so these are typical."""

from itertools import islice
from typing import NamedTuple

from fimbeam.pipeline.inspection.built import Built, full_name
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.pipeline.inspection.excerpts import caption, shortened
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
        return [
            Sample(
                [(full_name(record), [record["language"]])], shortened([Segment("text", record["text"])], _END_LINES)
            )
            for record in islice(built.records("documents", ("repo", "path", "language", "text")), _SAMPLES)
        ]
    objective = built.objective
    shard, *_ = next(built.shards(next(iter(built.manifest["counts"]["splits"]))))
    placed = islice(whole_examples(enumerate(shard), built.columns), _CANDIDATES)
    chosen = _varied([example for example, _ in placed], built.manifest["counts"]["spans"])
    documents = built.documents({piece.document_id for example in chosen for piece in example.pieces[-_LISTED_PIECES:]})
    shown = (
        Sample(
            [caption(piece, documents) for piece in example.pieces[-_LISTED_PIECES:]],
            shortened(objective.segments(example), _END_LINES),
        )
        for example in chosen
    )
    # Those of a like height stand side by side.
    return sorted(shown, key=lambda sample: -sum(text.count("\n") for _, text in sample.segments))


def _varied(examples: list[Example], spans: dict[str, int]) -> list[Example]:
    """The first of each span kind, the commonest kinds first, and then the second of each."""
    kinds = [example.pieces[-1].span_kind for example in examples]
    order = sorted(range(len(kinds)), key=lambda at: (kinds[:at].count(kinds[at]), -spans.get(kinds[at], 0), at))
    return [examples[at] for at in order[:_SAMPLES]]
