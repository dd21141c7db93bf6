"""A seeded sample of any input, read in this process, for training and comparing tokenizers."""

import heapq
from collections.abc import Iterator, Sequence

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.inputs import check_input, list_input
from fimbeam.transforms.read.repository_lists import input_names
from fimbeam.transforms.read.sources import read_source, split_source
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.scrub.scrub import scrub_text


def draw_sample(inputs: Sequence[str], recipe: Recipe, limit: int) -> list[tuple[str, str]]:
    """Distinct (text, language) pairs, scrubbed: those with the lowest hashes that fit `limit` bytes, or the first.

    The order of the inputs, their format and their files' names play no part.
    """
    chosen: dict[int, tuple[str, str]] = {}
    highest_first: list[int] = []
    size, cutoff = 0, 1 << 64
    for document in _documents(inputs, recipe):
        draw = hash64(recipe.run.seed, "tokenizer sample", document.language, document.text)
        if draw >= cutoff or draw in chosen:
            continue
        chosen[draw] = document.text, document.language
        heapq.heappush(highest_first, -draw)
        size += len(document.text.encode())
        while size > limit and len(chosen) > 1:
            cutoff = -heapq.heappop(highest_first)
            size -= len(chosen.pop(cutoff)[0].encode())
    if not chosen:
        raise RequestError(f"There is no source code in {', '.join(inputs)}. Give a folder, file, archive or data set.")
    sample = [chosen[draw] for draw in sorted(chosen)]
    if recipe.run.runs("scrub"):
        return [(scrub_text(text, recipe.scrub), language) for text, language in sample]
    return sample


def _documents(inputs: Sequence[str], recipe: Recipe) -> Iterator[Document]:
    if not all(inputs):
        raise RequestError("An input is empty. Name a folder, file, archive or data set.")
    inputs = input_names(inputs, recipe.read)
    for name in inputs:
        check_input(name, recipe.read)
    for number, name in enumerate(inputs):
        for source in list_input(name, number, recipe.read):
            for piece in split_source(source, recipe.read):
                yield from (found for found in read_source(piece, recipe.read) if isinstance(found, Document))
