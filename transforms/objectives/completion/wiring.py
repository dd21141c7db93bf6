"""The stages of the completion objective, joined: files get their holes by their facts, and then their texts follow."""

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import Route
from fimbeam.transforms.engine.job import Flow, Job
from fimbeam.transforms.objectives.completion.encoding import DrawHoles
from fimbeam.transforms.objectives.completion.groups import GROUP_HOLES
from fimbeam.transforms.objectives.completion.planning import AllotHoles, Totals
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.repos.wiring import encode_groups

_BUCKET_BYTES = 3 * MIB


def draw_holes(
    job: Job, parts: Flow, files: Flow, encode: Encode, on: Route, repos: Route, holes: Totals
) -> list[Flow]:
    """Gives what `encode` would. The files come by the route `repos`."""
    count = sum(quota.holes for quota in holes.quotas.values())
    groups = Route("groups", holes.text_bytes // _BUCKET_BYTES + 2 * count // GROUP_HOLES + 1, on.fan_out)
    [places] = job.run(AllotHoles(holes.quotas, encode.spec.seed, on), files, by=[repos])
    return encode_groups(job, parts, places, DrawHoles(encode, on), on, groups)
