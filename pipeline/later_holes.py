"""The two Beam jobs that make a test of holes, after those of `graph`."""

from fimbeam.pipeline.plan import Plan, row_format
from fimbeam.transforms.assembly import parsing
from fimbeam.transforms.dedup.additions import DropCopies, FindCopies
from fimbeam.transforms.engine.phase import Phase
from fimbeam.transforms.engine.task import Workers
from fimbeam.transforms.objectives.completion.later import DrawTest
from fimbeam.transforms.read.history.stage import ReadCommits, quotas
from fimbeam.transforms.read.listing import INPUTS
from fimbeam.transforms.staging.additions import COMMITS
from fimbeam.transforms.staging.part import PARTS
from fimbeam.transforms.write.shards import WriteTest

_FEW_REPOSITORIES = 4


def read_commits(plan: Plan) -> ReadCommits:
    """It has no quotas where there is no test to make."""
    recipe, seed = plan.recipe, plan.recipe.run.seed
    snapshots = [snapshot for _, snapshot in plan.snapshots]
    shares = quotas(snapshots, recipe.examples.test_count, seed) if recipe.for_test else {}
    return ReadCommits(recipe.read, plan.seal, plan.first_steps, shares, seed)


def begin_history(plan: Plan, workers: Workers) -> None:
    """Each repository's is one long task. A few would leave workers idle, so they start beside the other stages."""
    stage = read_commits(plan)
    if 0 < len(stage.quotas) <= _FEW_REPOSITORIES:
        workers.begin(stage, plan.listing_tasks, plan.request.least_bytes)


def read_history(job: Phase, plan: Plan) -> None:
    job.save(*job.run(read_commits(plan), *job.load(INPUTS)))


def make_test(job: Phase, plan: Plan) -> None:
    """Once `ReadCommits` has given some."""
    recipe, tokenizer = plan.recipe.for_test, plan.tokenizer
    assert recipe and tokenizer
    places = {snapshot.input: place for place, (_, snapshot) in enumerate(plan.snapshots)}
    commits = tuple(sorted(plan.ledger.values(COMMITS), key=lambda it: (places[it.input], it.versions.name)))
    draw = DrawTest(recipe.example_spec, tokenizer, tuple(parsing(recipe, outlines=True)), recipe.output.writes_text)
    [parts] = job.load(PARTS)
    [found] = job.run(FindCopies(commits), job.route(parts, plan.parts_route))
    [unseen] = job.run(DropCopies(commits), found)
    [examples] = job.run(draw, unseen)
    job.save(*job.run(WriteTest(row_format(recipe, tokenizer)), examples))
