"""The scores as a few lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from fimbeam.pipeline.evaluation.scores import Scores, titles_of
from fimbeam.transforms.core.errors import counted, one_line

_LANGUAGES = 5


def summary(scores: Scores) -> Iterator[str]:
    results, titles = scores["results"], titles_of(scores)
    yield f"Scored {extent(scores)}."
    yield ""
    named = {f"{number} {labelled(it)}": it for number, it in enumerate(results, 1)}
    named |= {f"  {it['name']}": it for it in baselines(scores)}
    rows = ([name, *(percent(figures[metric]) for metric in titles)] for name, figures in named.items())
    yield from _table([["", *titles.values()], *rows])
    yield ""
    kinds, languages = (list(_exact_matches(results, key)) for key in ("by_kind", "by_language"))
    heading = ["exact match", "examples", *(f"model {number + 1}" for number in range(len(results)))]
    yield from _table([heading, *kinds, *languages[:_LANGUAGES]])
    yield ""
    yield from verdicts(scores)
    yield from (f"Note: {note}" for it in results for note in it["notes"])
    yield f"The examples are in {scores['page']}."


def baselines(scores: Scores) -> list[dict[str, Any]]:
    return [scores["baseline"]] if "baseline" in scores else []


def verdicts(scores: Scores) -> list[str]:
    comparisons = (result.get(key) for key in ("against_baseline", "comparison") for result in scores["results"])
    return [comparison["sentence"] for comparison in comparisons if comparison]


def extent(scores: Scores) -> str:
    examples, groups = scores["results"][0]["examples"], scores["groups"]
    origin = counted(groups, scores["resampled_by"])
    return f"{counted(examples, 'example')} of {scores['split']}/, from {origin}"


def labelled(result: dict[str, Any]) -> str:
    return f"{result['name']} (prefix only)" if result.get("prompt") == "prefix" else str(result["name"])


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
