"""The stages of repository-level examples, joined: files are ordered by their facts, and then their texts follow."""

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import Route
from fimbeam.transforms.engine.job import Flow, Job
from fimbeam.transforms.engine.stage import Stage
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.repos.encoding import EncodeGroups, NoteOutcomes, SendToGroups
from fimbeam.transforms.objectives.repos.order import group_bytes
from fimbeam.transforms.objectives.repos.ordering import GroupRepoFiles, ListRepoFiles
from fimbeam.transforms.objectives.settings import ExampleSpec

_BUCKET_BYTES = 8 * MIB


def order_repos(job: Job, parts: Flow, spec: ExampleSpec, on: Route, repos: Route) -> list[Flow]:
    """The parts, and the places of their files in their groups, sent `on` the parts' route."""
    parts, listed = job.run(ListRepoFiles(spec.repo.reads_imports, repos), parts)
    [places] = job.run(GroupRepoFiles(spec, group_bytes(spec), on), listed, by=[repos])
    return [parts, places]


def encode_repos(job: Job, parts: Flow, places: Flow, encode: Encode, on: Route, size: int) -> list[Flow]:
    """Gives what `encode` would, a group at a time. The groups hold `size` bytes in all."""
    groups = Route("groups", size // _BUCKET_BYTES + 1, on.fan_out)
    return encode_groups(job, parts, places, EncodeGroups(encode, on), on, groups)


def encode_groups(job: Job, parts: Flow, places: Flow, stage: Stage, on: Route, groups: Route) -> list[Flow]:
    """The parts, and the examples that the stage makes of each group's members."""
    parts = job.route(parts, on)
    [members] = job.run(SendToGroups(groups), parts, places, by=[on])
    outcomes, examples = job.run(stage, members, by=[groups])
    [parts] = job.run(NoteOutcomes(), parts, outcomes, by=[on])
    return [parts, examples]
