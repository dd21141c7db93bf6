"""Keeps the sample small: that which is held in memory, and that which goes through the costly stages."""

from fimbeam.pipeline.dry_run.sampling import spread
from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.row_layout import packer_for

Survivor = tuple[Document, float]
"""A document that passed the cheap rules, with the number of documents that it stands for."""
_FILE_BYTES = 200
"""A file takes as long as so much text, whatever it holds."""
_PADDING_PER_BYTE = 16
"""So many bytes of padding count as one of text, since they are far quicker to make."""


def fewer(survivors: list[Survivor], count: float, draws: Draws) -> list[Survivor]:
    """About `count` of them, of all languages and sizes, which stand for as many as they all did."""
    ordered = sorted(survivors, key=lambda pair: (pair[0].language, len(pair[0].text)))
    drawn = spread(ordered, [weight for _, weight in ordered], count, draws)
    return [(document, weight * more) for (document, weight), more in drawn]


def effort(documents: list[Document], plan: Plan) -> float:
    """As much text as would take as long to encode and write, with all its copies and its padding."""
    mix, by_input = plan.recipe.mix, plan.request.input_weights
    by_language = mix.by_language
    padding = packer_for(plan.recipe, 0).least_example_bytes if plan.recipe.output.row_formats else 0
    copies = (mix.epochs * by_language.get(it.language, 1) * by_input.get(it.input, 1) for it in documents)
    sizes = (_FILE_BYTES + len(document.text) + padding / _PADDING_PER_BYTE for document in documents)
    return sum(size * max(1, count) for size, count in zip(sizes, copies, strict=True))
