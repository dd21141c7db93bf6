"""An example for people to read: what it is, and its text with the long stretches shortened."""

from collections.abc import Iterable, Iterator, Mapping

from fimbeam.pipeline.inspection.built import Built, Record, full_name
from fimbeam.transforms.core.errors import counted
from fimbeam.transforms.core.example import Example, Piece
from fimbeam.transforms.objectives.base import Segment

GAP = "gap"
"""The kind of a segment that stands for what was left out."""
_LINE_CHARACTERS = 120
_END_SEGMENTS = 40


def caption(piece: Piece, documents: Mapping[str, Record], is_change: bool = False) -> tuple[str, list[str]]:
    """The file's name, and the facts about its piece."""
    document = documents.get(piece.document_id)
    facts = [
        document["language"] if document else "",
        f"bytes {piece.byte_start:,} to {piece.byte_end:,}",
        piece.layout,
        piece.span_kind and f"{piece.span_kind} span",
    ]
    if document and is_change:
        facts = [document["language"], document["commit"] and f"commit {document['commit'][:12]}", piece.span_kind]
    return full_name(document) if document else piece.document_id, list(filter(None, facts))


def captions(
    example: Example, documents: Mapping[str, Record], built: Built, full: bool = False
) -> list[tuple[str, list[str]]]:
    """One for each piece. Unless `full`, the snippets before a hole are only counted."""
    if full or built.recipe.examples.objective != "completion":
        return [caption(piece, documents, built.recipe.of_commits) for piece in example.pieces]
    *context, hole = example.pieces
    name, facts = caption(hole, documents)
    return [(name, [*facts, counted(len(context), "snippet")])]


def shortened(segments: Iterable[Segment], lines: int) -> list[Segment]:
    """Keeps so many lines at each end of each segment, and so many segments at each end of a masked example."""
    kept = [short for segment in segments for short in _ends(segment, lines)]
    if (excess := len(kept) - 2 * _END_SEGMENTS) > _END_SEGMENTS:
        kept[_END_SEGMENTS:-_END_SEGMENTS] = [Segment(GAP, f"… {excess:,} stretches …")]
    return kept


def _ends(segment: Segment, lines: int) -> Iterator[Segment]:
    kind, text = segment
    room = lines * _LINE_CHARACTERS
    head = "\n".join(text[:room].split("\n")[:lines])
    tail = "\n".join(text[-room:].split("\n")[-lines - text.endswith("\n") :])
    hidden = text[len(head) : len(text) - len(tail)]
    breaks = hidden.count("\n")
    if breaks < 4 and len(hidden) < room:
        yield segment
    elif hidden[0] == hidden[-1] == "\n" and breaks > 2:
        yield from (Segment(kind, f"{head}\n"), Segment(GAP, f"… {breaks - 1:,} lines …"), Segment(kind, f"\n{tail}"))
    else:
        yield from (Segment(kind, head), Segment(GAP, f"… {len(hidden):,} characters …"), Segment(kind, tail))
