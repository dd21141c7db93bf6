"""Fills the report's template. The page holds no time and no path of the run, so the same data gives the same bytes."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import jinja2

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.manifest import Manifest, fill, fim_rate, total
from fimbeam.pipeline.report.concerns import concerns, language_name
from fimbeam.pipeline.report.rejects import sample_rejects
from fimbeam.pipeline.report.samples import samples
from fimbeam.transforms.core.errors import printable
from fimbeam.transforms.filter.grammar import settings as grammar
from fimbeam.transforms.filter.rules.table import RULES

_LANGUAGES = 12
_LONGEST_NAME = 400
# Each step of the funnel, with the reasons that remove files there. The first takes every other reason.
_STEPS = {
    "Readable source": (),
    "Selected": ("excluded_",),
    "Passed the quality rules": tuple(rule.name for rule in RULES),
    "Free of benchmarks": ("contaminated",),
    "Passed the grammar rules": ("parser_", "too_deep", *grammar.RULES),
    "Not duplicates": ("duplicate", "near_duplicate", "in_earlier_data_set"),
    "Drawn for the mix": ("sampled_out",),
    "Encoded": ("too_long", "no_pairs", "pair_too_long", "tokenizer_failed", "no_lexer", "will_not_lex", "tree_"),
}


class Step(NamedTuple):
    name: str
    left: int
    lost: int


def report(built: Built) -> str:
    manifest = built.manifest
    return _template().render(
        counts=manifest["counts"],
        manifest=manifest,
        recipe=built.recipe,
        totals={name: total(manifest, name) for name in ("bytes", "examples", "rows", "tokens")},
        fill=fill(manifest),
        fim_rate=fim_rate(manifest),
        concerns=concerns(manifest),
        funnel=list(funnel(manifest)),
        languages=_languages(manifest),
        rejects=sample_rejects(built),
        samples=samples(built),
    )


def funnel(manifest: Manifest) -> Iterator[Step]:
    """The files left after each step that removed any."""
    lost = dict.fromkeys(_STEPS, 0)
    for reason, count in manifest["counts"]["rejected"].items():
        lost[next((step for step, starts in _STEPS.items() if reason.startswith(starts)), "Readable source")] += count
    yield Step("Files read", left := manifest["counts"]["read"], 0)
    yield from (Step(step, left := left - count, count) for step, count in lost.items() if count)


def _languages(manifest: Manifest) -> list[dict[str, Any]]:
    """The largest, and then the others as one."""
    rows = [
        counts | {"name": language_name(name), "read": counts["files"] + sum(counts["rejected"].values())}
        for name, counts in manifest["counts"]["languages"].items()
    ]
    rows.sort(key=lambda row: (-row["tokens"], -row["bytes"], -row["read"]))
    if len(others := rows[_LANGUAGES - 1 :]) > 1:
        sums = {key: sum(row[key] for row in others) for key in ("files", "read", "bytes", "tokens")}
        rows[_LANGUAGES - 1 :] = [sums | {"name": f"{len(others)} others"}]
    return rows


def short(number: float, unit: str = "") -> str:
    """`41.2 M`, or `41.2 MB`."""
    steps = sum(number >= 999.95 * 1000**power for power in range(4))
    prefix = ("", "k", "M", "G" if unit else "B", "T")[steps]
    return f"{number / 1000**steps:.{min(steps, 1)}f} {prefix}{unit}".strip()


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False
    )
    environment.filters |= {
        "n": "{:,}".format,
        "percent": "{:.1%}".format,
        "short": short,
        "text": printable,
        "name": lambda text: printable(text[:_LONGEST_NAME]) + "…" * (len(text) > _LONGEST_NAME),
    }
    return environment.from_string(resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8"))
