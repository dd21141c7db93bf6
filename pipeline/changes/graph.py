"""The Beam jobs of a build from commits. Between `read` and `draw` comes `choose`, as in any other."""

from fimbeam.pipeline.changes.plan import ChangePlan
from fimbeam.pipeline.graph import write
from fimbeam.pipeline.plan import row_format
from fimbeam.transforms.engine.phase import Phase
from fimbeam.transforms.objectives.changes.drawing import ListDrafts
from fimbeam.transforms.objectives.changes.encoding import EncodeDrafts
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.read.history.survey import SHARES
from fimbeam.transforms.read.listing import INPUTS, SOURCES, STREAMS, ListInputs, SplitContainers
from fimbeam.transforms.staging.part import PARTS
from fimbeam.transforms.write.shards import WriteTest


def survey(job: Phase, plan: ChangePlan) -> None:
    files, containers = job.run(ListInputs(plan.listing), *job.load(INPUTS))
    pieces, streams = job.run(SplitContainers(plan.listing), containers)
    job.save(files, pieces, *job.run(plan.survey(), streams))


def read(job: Phase, plan: ChangePlan) -> None:
    shares, pieces, streams = job.load(SHARES, SOURCES, STREAMS)
    unpacked, _ = job.run(plan.unpack(), streams)
    rows = job.run(plan.curate(), pieces, unpacked)
    job.save(*rows, *job.run(plan.read_changes(), shares))


def draw(job: Phase, plan: ChangePlan) -> None:
    assert plan.tokenizer
    draws = job.run(ListDrafts(plan.spec, plan.tokenizer, tuple(plan.asked)), *job.load(PARTS))
    job.save(*job.run(plan.draw_drafts(), *draws))


def encode(job: Phase, plan: ChangePlan) -> None:
    [parts], examples, test = job.load(PARTS), [], []
    if plan.tokenizer:
        stage = Encode(plan.spec, plan.tokenizer, plan.shard_routes(), plan.recipe.output.writes_text)
        parts, *examples, later = job.run(EncodeDrafts(stage, plan.bounds), parts)
        if recipe := plan.recipe.for_test:
            test = job.run(WriteTest(row_format(recipe, plan.tokenizer)), later)
    job.save(write(job, plan, parts, examples), *test)
