"""Warnings about settings that did nothing, or not what they seem to."""

import difflib
from collections.abc import Iterator

from fimbeam.pipeline.output.published import published_recipe
from fimbeam.pipeline.row_settings import changed_keys
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.filter.rules.matched import exclusions_naming_repos, unmatched
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.syntax.languages import LANGUAGES, normal_language

_LISTED = 10
_CURATION = ("quality", "scrub", "grammar", "dedup")
_OBJECTIVES = ("fim", "glm", "span-corruption", "mlm", "pairs")


def setting_warnings(recipe: Recipe, tally: Tally) -> list[str]:
    return [
        *selection_warnings(recipe, tally),
        *_idle_settings(recipe, tally),
        *_diluted_loss(tally),
        *_few_examples(recipe, tally),
        *_lost_labels(recipe),
    ]


def selection_warnings(recipe: Recipe, tally: Tally) -> Iterator[str]:
    shown = published_recipe(recipe)["select"]
    for key, places in unmatched(recipe.select, tally).items():
        entries = [shown[key][place] for place in places]
        more = f" and {len(entries) - _LISTED:,} more" if len(entries) > _LISTED else ""
        advice = _likely_language(entries) if key.endswith("languages") else ""
        yield f"In select.{key}, {', '.join(map(repr, entries[:_LISTED]))}{more} matched nothing.{advice}"
    for place in exclusions_naming_repos(tally):
        glob = shown["exclude_paths"][place]
        yield (
            f"In select.exclude_paths, {glob!r} means a folder inside a repository, not the repository of that name. "
            "To leave that out, name it in select.exclude_repos."
        )


def _idle_settings(recipe: Recipe, tally: Tally) -> Iterator[str]:
    """They are no error, since one recipe may serve both the build that curates and the one that tokenizes."""
    changed = changed_keys(recipe)
    for section, why in _idle_sections(recipe, tally):
        if names := [name for name in changed if name.startswith(f"{section}.") and name != "dedup.against"]:
            yield f"{', '.join(names)} had no effect {why}."


def _idle_sections(recipe: Recipe, tally: Tally) -> Iterator[tuple[str, str]]:
    curated = tally.get("curated_before")
    for stage in _CURATION:
        if not recipe.run.runs(stage):
            yield stage, f"with the {stage} stage skipped"
        elif stage == "grammar" and recipe.of_commits:
            yield stage, "on commits, whose files are not parsed"
        elif curated and stage != "dedup":
            yield stage, f"on the {curated:,} files that an earlier build curated"
    for name in _OBJECTIVES:
        if name != recipe.examples.objective:
            yield name.replace("-", "_"), f"with the {recipe.examples.objective} objective"


def _diluted_loss(tally: Tally) -> Iterator[str]:
    plain, middles = tally.get("loss", "plain"), tally.get("loss", "middles")
    if plain > middles:
        yield (
            f"fim.completion_mask puts {plain / (plain + middles):.0%} of the loss on plain examples, which it covers "
            "whole. To train on middles alone, pass --fim-rate 1."
        )


def _lost_labels(recipe: Recipe) -> Iterator[str]:
    if recipe.examples.objective == "next-edit" and "megatron" in recipe.output.formats:
        yield "Megatron's files hold ids alone, so its loss will fall on the prompts too. provenance/ has the labels."


def _few_examples(recipe: Recipe, tally: Tally) -> Iterator[str]:
    if (made := tally.get("splits", "train", "examples")) < recipe.examples.count and recipe.output.row_formats:
        supply = (
            f"commits have only {made:,} good ones" if recipe.of_commits else f"code has only {made:,} distinct holes"
        )
        yield (
            f"--examples asks for {recipe.examples.count:,}, and the training {supply} "
            "to give. None is repeated. Add code, or train for more epochs."
        )


def _likely_language(names: list[str]) -> str:
    for name in map(normal_language, names):
        if name not in LANGUAGES and (likely := difflib.get_close_matches(name, LANGUAGES, n=1)):
            return f" Did you mean {likely[0]}?"
    return ""
