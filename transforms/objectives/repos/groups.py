"""All the examples of one group of files, in every epoch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import CONTEXT, Example
from fimbeam.transforms.objectives.encode import audit
from fimbeam.transforms.objectives.repos.compose import Unfit
from fimbeam.transforms.objectives.repos.objective import RepoFim
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.objectives.text_form import about
from fimbeam.transforms.syntax.languages import PROSE


class Member(NamedTuple):
    row: int
    document: Document
    id: str
    copies: int
    place: int
    """In its repo's order."""
    context: list[int] | None
    """The places of the files that may precede it. None if it is here as context alone."""


class Made(NamedTuple):
    tokens: dict[int, int]
    """By row, for the files that are used. They add up to the examples' tokens."""
    rejections: dict[int, Rejection]


def send_group(members: Sequence[Member], objective: RepoFim, send: Callable[[Iterator[Example]], object]) -> Made:
    """Takes the members in the order of their places. `send` keeps none of its examples if they end in an error."""
    own = [member for member in members if member.context is not None]
    for member in own:
        audit(member.document, member.id, objective.tokenizer)
    rejections = {member.row: Rejection("empty", "it has no tokens") for member in own if not member.document.text}
    own = [member for member in own if member.document.text]
    while True:
        made = Made(dict.fromkeys((member.row for member in own), 0), rejections)
        epochs = range(max((member.copies for member in own), default=0))
        try:
            send(chain.from_iterable(_epoch(own, members, epoch, objective, made) for epoch in epochs))
            return made
        except Unfit as unfit:
            # Its earlier chunks share examples with other files, so the group is made again without it.
            rejections |= {member.row: unfit for member in own if member.id == unfit.document_id}
            own = [member for member in own if member.id != unfit.document_id]


def _epoch(
    own: list[Member], members: Sequence[Member], epoch: int, objective: RepoFim, made: Made
) -> Iterator[Example]:
    """Adds their tokens to `made`."""
    settings, seed = objective.spec.repo, objective.spec.seed
    texts = {it.place: Text(it.document, it.id, epoch, objective.tokenizer, objective.spec) for it in members}
    own = [member for member in own if member.copies > epoch]
    if epoch and settings.order == "random":
        own.sort(key=lambda member: hash64(seed, "order", member.id, epoch))
    if settings.mode == "repository":
        examples = objective.composer.together(texts[member.place] for member in own)
    else:
        imports = ((texts[it.place], [(place, texts[place]) for place in it.context or ()]) for it in own)
        examples = (example for pair in imports for example in objective.composer.after_imports(*pair))
    rows, documents = (member.row for member in own), {member.id: member.document for member in own}
    for example in examples:
        last = documents[example.pieces[-1].document_id]
        example.about, example.is_prose = partial(about, last), last.language == PROSE
        for chunk, tokens in _shares(example):
            if chunk == 0:
                row = next(rows)
            made.tokens[row] += tokens
        yield example


def _shares(example: Example) -> Iterator[tuple[int, int]]:
    """The chunk number and tokens of each piece but the context. The last gets that too, and the example's opening."""
    left = len(example.input_ids)
    for piece, (start, end) in zip(example.pieces, pairwise(example.extras["piece_offsets"].tolist()), strict=False):
        if piece.layout != CONTEXT:
            yield piece.chunk, end - start
            left -= end - start
    yield example.pieces[-1].chunk, left
