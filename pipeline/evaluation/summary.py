"""The scores as a few lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from fimbeam.pipeline.evaluation.metrics import TITLES
from fimbeam.pipeline.evaluation.scores import Scores
from fimbeam.transforms.core.errors import one_line

_LANGUAGES = 5


def summary(scores: Scores) -> Iterator[str]:
    results = scores["results"]
    yield f"Scored {extent(scores)}."
    yield ""
    rows = [
        [f"{number} {labelled(it)}", *(percent(it[name]) for name in TITLES)] for number, it in enumerate(results, 1)
    ]
    yield from _table([["", *TITLES.values()], *rows])
    yield ""
    kinds, languages = (list(_exact_matches(results, key)) for key in ("by_kind", "by_language"))
    heading = ["exact match", "examples", *(f"model {number + 1}" for number in range(len(results)))]
    yield from _table([heading, *kinds, *languages[:_LANGUAGES]])
    yield ""
    yield from (it["comparison"]["sentence"] for it in results[1:])
    yield from (f"Note: {note}" for it in results for note in it["notes"])
    yield f"The examples are in {scores['page']}."


def extent(scores: Scores) -> str:
    examples, groups = scores["results"][0]["examples"], scores["groups"]
    origin = f"{groups:,} {scores['resampled_by']}{'s' * (groups > 1)}"
    return f"{examples:,} example{'s' * (examples > 1)} of {scores['split']}/, from {origin}"


def labelled(result: dict[str, Any]) -> str:
    return f"{result['name']} (prefix only)" if result["prompt"] == "prefix" else str(result["name"])


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _exact_matches(results: Sequence[dict[str, Any]], key: str) -> Iterator[list[str]]:
    for name, figures in results[0][key].items():
        title = f"{key.removeprefix('by_')} {name}"
        yield [title, f"{figures['examples']:,}", *(percent(it[key][name]["exact_match"]) for it in results)]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    rows = [list(map(one_line, row)) for row in rows]
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        yield "  ".join([name.ljust(name_width), *map(str.rjust, figures, widths)])
