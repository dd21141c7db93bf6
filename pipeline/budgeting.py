"""The two Beam jobs that keep a build to a budget of tokens and to shares. They come between `choose` and `encode`."""

from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.engine.phase import Phase
from fimbeam.transforms.mix.budget import CountSupply, FillBorders, ListBorders, TakeCopies
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.repos.ordering import PLACES
from fimbeam.transforms.objectives.repos.wiring import encode_repos, order_repos
from fimbeam.transforms.staging.part import PARTS


def measure(job: Phase, plan: Plan) -> None:
    assert plan.budget and plan.tokenizer
    parts, places = job.load(PARTS, PLACES)
    stage = Encode(plan.spec, plan.tokenizer, routes={})
    if plan.groups_repos:
        parts, _ = encode_repos(job, parts, places, stage, plan.parts_route, plan.grouped_bytes)
    else:
        parts, _ = job.run(stage, parts)
    job.save(*job.run(CountSupply(plan.budget), parts))


def take(job: Phase, plan: Plan) -> None:
    assert plan.budget
    borders = plan.budget.borders(plan.tally)
    parts, near = job.run(ListBorders(plan.budget, borders), *job.load(PARTS))
    [taken] = job.run(FillBorders(borders), near)
    [parts] = job.run(TakeCopies(plan.budget, borders), parts, taken)
    job.save(*order_repos(job, parts, plan.spec, plan.parts_route, plan.repos_route) if plan.groups_repos else [parts])
