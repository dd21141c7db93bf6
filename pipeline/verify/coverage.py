"""Whether the pieces cover each document once in each epoch, with one number a document to tell.

Give each offset a random mark, and add up the end's mark less the start's for every piece. Pieces that meet cancel,
in whatever order they come, so the sum is that of the whole document only if there is no gap and no overlap.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.example import CONTEXT, Example, Piece
from fimbeam.transforms.objectives.base import Malformed, Objective


@dataclass(slots=True)
class _Document:
    split: str
    size: int
    epochs: int = 0
    owed: int = 0
    seen: bool = False


class Stretch(NamedTuple):
    epoch: int
    start: int
    end: int
    chunk: int
    shard: str
    row: int


class Coverage:
    def __init__(self) -> None:
        self._documents: dict[str, _Document] = {}

    def __len__(self) -> int:
        return len(self._documents)

    def split_of(self, name: str) -> str:
        return self._documents[name].split if name in self._documents else ""

    def expect_samples(self, name: str, split: str, size: int, examples: int) -> None:
        """An objective that samples owes a document its examples, numbered from 0, and no more."""
        document = self._documents.setdefault(name, _Document(split, size, epochs=1, seen=True))
        document.owed += sum(map(hash64, range(examples)))

    def expect(self, name: str, split: str, size: int, copies: int) -> None:
        """Without deduplication, one document may be in the index several times."""
        document = self._documents.setdefault(name, _Document(split, size))
        document.epochs = max(document.epochs, copies)
        document.owed += sum(_weight(epoch, Piece(name, 0, size, 0), size) for epoch in range(copies))

    def add(self, example: Example, split: str, objective: Objective) -> None:
        for piece in example.pieces:
            # A held-out example may have a training file as its context, and never the other way round.
            allowed = (split, "train") if objective.samples and piece.layout == CONTEXT else (split,)
            if self.split_of(piece.document_id) not in allowed:
                raise Malformed(f"its document {piece.document_id} is not among the index's {split} files")
            size = self._documents[piece.document_id].size
            if not 0 <= piece.byte_start < piece.byte_end <= size:
                raise Malformed(f"bytes {piece.byte_start:,} to {piece.byte_end:,} are not in its document")
            if not 0 <= piece.middle_start <= piece.middle_end <= size:
                raise Malformed(f"its middle, bytes {piece.middle_start:,} to {piece.middle_end:,}, is out of range")
            if piece.chunk < 0:
                raise Malformed(f"its document has no chunk {piece.chunk}")
        for piece in covering(example, objective):
            document = self._documents[piece.document_id]
            if not 0 <= example.epoch < document.epochs:
                raise Malformed(f"its document has no epoch {example.epoch}")
            document.seen = True
            document.owed -= hash64(piece.chunk) if objective.samples else _weight(example.epoch, piece, document.size)

    def wrong(self, objective: Objective) -> list[str]:
        """The documents that are not covered as the objective promises."""
        counted = objective.samples or not objective.loses
        return [name for name, it in self._documents.items() if not it.seen or (it.owed and counted)]

    def explain(self, name: str, stretches: Iterable[Stretch]) -> Iterator[tuple[str, str]]:
        """Each gap or overlap in a document, with the shard of the piece beside it."""
        document, ordered = self._documents[name], sorted(stretches)
        for epoch in range(document.epochs):
            reach, shard = 0, f"{document.split}/"
            in_epoch = (stretch for stretch in ordered if stretch.epoch == epoch)
            for number, (_, start, end, chunk, shard, row) in enumerate(in_epoch):
                if start > reach:
                    yield shard, f"bytes {reach:,} to {start:,}, before row {row}'s, are in no example of epoch {epoch}"
                elif start < reach:
                    yield shard, f"row {row} repeats bytes {start:,} to {min(end, reach):,} in epoch {epoch}"
                elif chunk != number:
                    yield shard, f"row {row} gives chunk {number} the number {chunk} in epoch {epoch}"
                reach = max(reach, end)
            if reach < document.size:
                yield shard, f"bytes {reach:,} to {document.size:,} are in no example of epoch {epoch}"


def covering(example: Example, objective: Objective) -> Iterator[Piece]:
    """Context repeats text that is covered elsewhere. Where text is not cut, every chunk names the whole file."""
    all_chunks = objective.tokenizer.cuts_text or bool(objective.loses)
    return (piece for piece in example.pieces if piece.layout != CONTEXT and (all_chunks or not piece.chunk))


def _weight(epoch: int, piece: Piece, size: int) -> int:
    """A mark holds the number of the chunk that begins there, so that only chunks that are numbered in turn cancel."""
    following = piece.chunk + 1 if piece.byte_end < size else 0
    return hash64(epoch, piece.byte_end, following) - hash64(epoch, piece.byte_start, piece.chunk)
