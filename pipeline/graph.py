"""The main Beam jobs, as stages joined by channels. Each is sized from the counts of those before it."""

from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.dedup.earlier import EARLIER
from fimbeam.transforms.dedup.wiring import deduplicate
from fimbeam.transforms.engine.job import Flow
from fimbeam.transforms.engine.phase import Phase
from fimbeam.transforms.objectives.completion.planning import WeighFiles
from fimbeam.transforms.objectives.completion.wiring import draw_holes
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.fitting import TrainTokenizer
from fimbeam.transforms.objectives.repos.ordering import FILES, PLACES
from fimbeam.transforms.objectives.repos.wiring import encode_repos, order_repos
from fimbeam.transforms.read.listing import INPUTS, ListAgain, ListInputs, SplitContainers
from fimbeam.transforms.staging.part import PARTS
from fimbeam.transforms.write.cut import CutShards
from fimbeam.transforms.write.records import MakeRecords
from fimbeam.transforms.write.shards import WriteShards


def list_files(job: Phase, plan: Plan) -> None:
    job.run(ListInputs(plan.listing), *job.load(INPUTS))
    job.save()


def curate(job: Phase, plan: Plan) -> None:
    [inputs] = job.load(INPUTS)
    files, containers = job.run(ListInputs(plan.listing), inputs)
    pieces, streams = job.run(SplitContainers(plan.listing), containers)
    unpacked, snapshots = job.run(plan.unpack(), streams)
    [parts] = job.run(plan.curate(), files, pieces, unpacked)
    job.save(parts, snapshots)


def choose(job: Phase, plan: Plan) -> None:
    inputs, parts, earlier = job.load(INPUTS, PARTS, EARLIER)
    job.run(ListAgain(plan.listing, plan.tally.under("listed")), inputs)
    parts = job.route(parts, plan.parts_route)
    if plan.deduplicates:
        parts = deduplicate(job, parts, earlier, plan.recipe.dedup, plan.parts_route, plan.compared_files)
    parts, sample = job.run(plan.assign(), parts)
    repos = plan.repos_route
    parts, *places = order_repos(job, parts, plan.spec, plan.parts_route, repos) if plan.groups_repos else [parts]
    parts, *files = job.run(WeighFiles(repos), parts) if plan.draws_holes else [parts]
    tokenizer = job.run(TrainTokenizer(plan.recipe.tokenizer, plan.spec), sample) if plan.trains else []
    job.save(parts, *places, *files, *tokenizer)


def encode(job: Phase, plan: Plan) -> None:
    parts, places, files = job.load(PARTS, PLACES, FILES)
    examples: list[Flow] = []
    if plan.tokenizer:
        stage = Encode(plan.spec, plan.tokenizer, plan.shard_routes(), plan.recipe.output.writes_text)
        if plan.draws_holes:
            parts, *examples = draw_holes(job, parts, files, stage, plan.parts_route, plan.repos_route, plan.holes)
        elif plan.groups_repos:
            parts, *examples = encode_repos(job, parts, places, stage, plan.parts_route, plan.grouped_bytes)
        else:
            parts, *examples = job.run(stage, parts)
    job.save(write(job, plan, parts, examples))


def write(job: Phase, plan: Plan, parts: Flow, examples: list[Flow]) -> Flow:
    routes = plan.shard_routes()
    [records] = job.run(MakeRecords(routes, plan.samples), parts)
    rows = job.run_joined(CutShards(routes, plan.shard_limits(routes)), *examples, records, by=routes.values())
    [shards] = job.run(WriteShards(plan.row_format(), plan.user_columns), rows)
    return shards
