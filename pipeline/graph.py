"""The whole job. Its three phases are three Beam jobs, since each is sized from the counts of those before it.

A step takes the slices whose keys it names, and passes the others by. Only such references go through Beam.
"""

from typing import Any

import apache_beam as beam

from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.dedup.transform import FindDuplicates
from fimbeam.transforms.engine.transform import Run
from fimbeam.transforms.filter.curate import Curate, Screen
from fimbeam.transforms.mix.assign import address_parts
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.fitting import TrainTokenizer
from fimbeam.transforms.objectives.repos.transform import EncodeRepos, OrderRepos
from fimbeam.transforms.read.tasks import ListInputs, SplitContainers
from fimbeam.transforms.write.tasks import WriteShards


def list_files(inputs: Any, plan: Plan) -> Any:
    return inputs | Run(ListInputs(plan.recipe.read, plan.output, plan.run), plan.work, "input")


def curate(inputs: Any, plan: Plan) -> Any:
    """list ─▶ read ─▶ cheap rules ─▶ scrub ─▶ parse ─▶ staged parts, with fingerprints"""
    return (
        list_files(inputs, plan)
        | Run(SplitContainers(plan.recipe.read), plan.work, "container")
        | Run(Screen(plan.curation, plan.benchmarks), plan.work, "stream")
        | Run(Curate(plan.curation, plan.benchmarks, plan.outlines), plan.work, "source")
    )


def choose(parts: Any, plan: Plan) -> Any:
    """fingerprints ─▶ drops ─▶ a verdict on each document; a sample of the kept text ─▶ a tokenizer"""
    recipe, work, route = plan.recipe, plan.work, plan.parts_route
    parts |= beam.Map(address_parts, route, plan.deduplicates)
    if plan.deduplicates:
        parts |= FindDuplicates(recipe.dedup, work, plan.staged_files, route, recipe.run.fan_out, plan.earlier)
    parts |= Run(plan.assign(), work, route)
    if plan.groups_repos:
        parts |= OrderRepos(recipe, work, plan.staged_files, route)
    if plan.trains:
        parts |= Run(TrainTokenizer(recipe), work, "sample")
    return parts


def encode(parts: Any, plan: Plan) -> Any:
    """parts ─▶ chunk ─▶ objective ─▶ tokenize ─▶ shuffle ─▶ pack ─▶ shards"""
    task, work = Encode(plan.recipe, plan.tokenizer, plan.shard_routes()), plan.work
    by_repo = EncodeRepos(task, work, plan.grouped_bytes, plan.parts_route)
    parts |= by_repo if plan.groups_repos else Run(task, work, "part")
    return parts | Run(WriteShards(plan.row_format()), work, *task.routes.values())
