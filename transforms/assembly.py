"""From a recipe to the steps of curation, in their order: for `build` and the transforms alike."""

from collections.abc import Iterable, Iterator, Sequence

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.dedup.changes import fingerprint_changes
from fimbeam.transforms.dedup.fingerprint import fingerprint_batch
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.filter.grammar.judge import parse_batch
from fimbeam.transforms.filter.rules.benchmarks import decontaminate
from fimbeam.transforms.filter.rules.changes import compare_versions
from fimbeam.transforms.filter.rules.matched import note_matches
from fimbeam.transforms.filter.rules.quality import check_quality
from fimbeam.transforms.filter.rules.scores import check_scores, thresholds
from fimbeam.transforms.filter.rules.select import Selection, select
from fimbeam.transforms.filter.rules.settings import QualitySettings, SelectSettings
from fimbeam.transforms.mix.assign import forget_splits, take_census
from fimbeam.transforms.objectives.changes.drafting import draft_examples
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.scrub.changes import scrub_changes
from fimbeam.transforms.scrub.scrub import scrub_batch
from fimbeam.transforms.staging.batch import Step
from fimbeam.transforms.staging.changes import on_both_sides
from fimbeam.transforms.staging.sparing import sparing
from fimbeam.transforms.user_steps.step import UserStep, run_user_step

CENSUS = Step("mix", take_census)


def cheap_rules(recipe: Recipe, repos: bytes, benchmarks: bytes, work: str = "") -> Iterator[Step]:
    """The compiled repos and benchmarks are put in the work folder, if there is one."""
    if recipe.select != SelectSettings():
        selection = Selection(recipe.select, Blob.of(repos, work) if repos else None)
        yield Step("select", note_matches, selection)
        yield Step.rule("select", select, selection)
    if recipe.run.runs("quality"):
        yield sparing(Step.rule("quality", _check_uncurated, recipe.quality))
    if benchmarks:
        yield sparing(Step.rule("decontaminate", decontaminate, Blob.of(benchmarks, work)))


def _check_uncurated(document: Document, settings: QualitySettings) -> None:
    """The build that curated a document has chosen its rules."""
    if not document.split:
        check_quality(document, settings)


def scoring(recipe: Recipe, user_steps: Sequence[UserStep]) -> Iterator[Step]:
    for step in user_steps:
        yield Step(step.name, run_user_step, step)
    if recipe.select.min_scores:
        yield Step("min_scores", check_scores, thresholds(recipe.select.min_scores))


def scrubbing(recipe: Recipe) -> Iterator[Step]:
    """It comes before any text is written to a work file, and before parsing, so that syntax offsets stay true."""
    if recipe.run.runs("scrub"):
        yield Step("scrub", scrub_batch, recipe.scrub)


def parsing(recipe: Recipe, outlines: bool) -> Iterator[Step]:
    if recipe.run.runs("grammar"):
        yield Step("parse", parse_batch, (recipe.grammar, outlines))


def splitting(recipe: Recipe) -> Iterator[Step]:
    if recipe.mix.validation:
        yield Step("mix", forget_splits)


def fingerprinting(recipe: Recipe) -> Iterator[Step]:
    if recipe.run.runs("dedup"):
        yield Step("dedup", fingerprint_changes if recipe.of_commits else fingerprint_batch, recipe.dedup.near)


def for_changes(recipe: Recipe, judging: Iterable[Step]) -> Iterator[Step]:
    """From changes to drafts. No version is parsed, which would take many times as long as all the rest."""
    yield from map(on_both_sides, judging)
    if recipe.run.runs("scrub"):
        yield Step("scrub", scrub_changes, recipe.scrub)
    yield Step("compare", compare_versions)
    yield Step("draft", draft_examples, recipe.example_spec)
