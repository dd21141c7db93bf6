"""`fimbeam tokenizer show`"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fimbeam.pipeline.commands.recipe import recipe_from
from fimbeam.pipeline.commands.tokenizer.common import file_count, named_tokenizer
from fimbeam.pipeline.commands.tokenizer.sample import draw_sample
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection, one_line, printable
from fimbeam.transforms.tokenizers.base import Tokenizer

Row = list[str]


def run(arguments: argparse.Namespace) -> None:
    recipe = recipe_from(arguments, {"run.seed": arguments.seed})
    names = arguments.tokenizer or [recipe.tokenizer.name]
    tokenizers, settings = zip(*(named_tokenizer(recipe.tokenizer, name) for name in names), strict=True)
    rows = [
        ["", *names],
        ["family", *(it.family for it in tokenizers)],
        ["preset", *(it.preset.name for it in tokenizers)],
        ["layout", *(it.preset.layout if "fim_prefix" in it.roles else "-" for it in tokenizers)],
        ["engine", *(it.engine for it in tokenizers)],
        ["size", *(f"{it.size:,}" for it in tokenizers)],
        ["padded size", *(f"{own.padded(it.size):,}" for it, own in zip(tokenizers, settings, strict=True))],
        [],
        ["Roles"],
        *_roles(tokenizers),
    ]
    if arguments.inputs:
        sample = draw_sample(arguments.inputs, recipe, recipe.tokenizer.sample_bytes)
        rows += [[], ["Bytes per token"], *_compression(tokenizers, sample, recipe.run.seed)]
    _print_table(rows)
    for name, tokenizer in zip(names, tokenizers, strict=True):
        if tokenizer.loses:
            print(printable(f"\nLost by {name}: {tokenizer.loses}"))


def _roles(tokenizers: Sequence[Tokenizer]) -> Iterator[Row]:
    """A numbered series, such as a hundred sentinels, is one row."""
    series: list[dict[str, list[int]]] = [{} for _ in tokenizers]
    for tokenizer, own in zip(tokenizers, series, strict=True):
        for role, index in tokenizer.roles.items():
            stem = role.rstrip("0123456789")
            own.setdefault(role if stem == role else f"{stem}N", []).append(index)
    for role in sorted(set().union(*series)):
        yield [role, *(_ids(tokenizer, own.get(role, [])) for tokenizer, own in zip(tokenizers, series, strict=True))]


def _ids(tokenizer: Tokenizer, ids: list[int]) -> str:
    if len(ids) > 1:
        return f"{len(ids)} from {min(ids)} to {max(ids)}"
    return f"{ids[0]} {tokenizer.to_tokens(ids)[0]}" if ids else "-"


def _compression(tokenizers: Sequence[Tokenizer], sample: list[tuple[str, str]], seed: int) -> Iterator[Row]:
    """Each figure is over the files that the tokenizer can encode."""
    counts: Counter[tuple[int, str, str]] = Counter()
    files = Counter(language or "unknown" for _, language in sample)
    for text, language in sample:
        for column, tokenizer in enumerate(tokenizers):
            with suppress(Rejection):
                tokens = len(tokenizer.encode(text, language=language, seed=hash64(seed, text)))
                for row in (language or "unknown", "all"):
                    counts[column, row, "files"] += 1
                    counts[column, row, "tokens"] += tokens
                    counts[column, row, "bytes"] += len(text.encode())
    for row, total in [*sorted(files.items()), ("all", len(sample))]:
        cells = []
        for column in range(len(tokenizers)):
            encoded, tokens, size = (counts[column, row, name] for name in ("files", "tokens", "bytes"))
            share = f" ({file_count(encoded)})" if encoded < total else ""
            cells.append(f"{size / tokens:.2f}{share}" if tokens else "-")
        yield [f"{row} ({file_count(total)})", *cells]


def _print_table(rows: list[Row]) -> None:
    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in range(len(rows[0]))]
    for row in rows:
        print("   ".join(map(str.ljust, row, widths)).rstrip())
