"""Fills the report's template. The page holds no time and no path of the run, so the same data gives the same bytes."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import jinja2

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.report.concerns import concerns, language_name
from fimbeam.pipeline.report.edits import edit_figures
from fimbeam.pipeline.report.holes import hole_figures
from fimbeam.pipeline.report.mix import mix_figures
from fimbeam.pipeline.report.rejects import sample_rejects
from fimbeam.pipeline.report.samples import samples
from fimbeam.transforms.core.errors import printable
from fimbeam.transforms.dataset.manifest import Manifest, fill, fim_rate, total
from fimbeam.transforms.engine.files import Blob
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

_LANGUAGES = 12
_LONGEST_NAME = 400
_TITLES = {
    "read": "Readable source",
    "select": "Selected",
    "quality": "Passed the quality rules",
    "decontaminate": "Free of benchmarks",
    "min_scores": "Scored high enough",
    "scrub": "More than a licence",
    "compare": "Changes worth learning",
    "parse": "Passed the grammar rules",
    "dedup": "Not duplicates",
    "mix": "Drawn for the mix",
    "encode": "Encoded",
}


class Step(NamedTuple):
    name: str
    left: int
    lost: int


def report(folder: str, manifest: Manifest, tokenizer: Blob | None = None) -> str:
    built = Built(folder, manifest, shipped_tokenizer(tokenizer) if tokenizer else None)
    return _template().render(
        counts=manifest["counts"],
        manifest=manifest,
        recipe=built.recipe,
        totals={name: total(manifest, name) for name in ("bytes", "examples", "rows", "tokens")},
        fill=fill(manifest),
        fim_rate=fim_rate(manifest),
        concerns=concerns(manifest),
        holes=list(hole_figures(manifest)),
        is_prompted=built.recipe.examples.objective in ("completion", "next-edit"),
        edits=list(edit_figures(manifest)) if built.recipe.of_commits else [],
        drawn=list(mix_figures(manifest)),
        funnel=list(funnel(manifest)),
        languages=_languages(manifest),
        rejects=sample_rejects(built),
        samples=samples(built),
    )


def funnel(manifest: Manifest) -> Iterator[Step]:
    """The files left after each step that removed any."""
    left = manifest["counts"]["read"]
    yield Step("Files read", left, 0)
    for step, lost in manifest.get("funnel", {}).items():
        left -= lost
        yield Step(_TITLES.get(step, f"Passed {step}"), left, lost)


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
