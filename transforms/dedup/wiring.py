"""The stages of deduplication, joined."""

from fimbeam.transforms.dedup import routes
from fimbeam.transforms.dedup.drops import DropDuplicates, JudgeTexts
from fimbeam.transforms.dedup.exact import MatchTexts, SpreadTexts
from fimbeam.transforms.dedup.near import ROUNDS, MatchBands
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine import Route
from fimbeam.transforms.engine.job import Flow, Job


def deduplicate(job: Job, parts: Flow, earlier: Flow, settings: DedupSettings, on: Route, documents: int) -> Flow:
    """The parts, which are `on` a route, with their duplicates dropped. `documents` counts the earlier ones too."""
    # By text, it brings exact copies together. By band, it brings similar texts together.
    route = Route("dedup", documents // routes.BUCKET_DOCUMENTS + 1, on.fan_out)
    texts = job.run_joined(SpreadTexts(route), parts, earlier)
    texts = job.run_joined(MatchTexts(route, settings), texts, by=[route])
    # A single bucket has all the notes, so it needs no shuffle between its rounds.
    at_once = ROUNDS if route.buckets == 1 else 1
    for first in range(0, ROUNDS if settings.near else 0, at_once):
        stage = MatchBands(route, settings.threshold, range(first, first + at_once))
        texts = job.run_joined(stage, texts, by=[route], label=f"MatchBands {first + 1}")
    verdicts = job.run_joined(JudgeTexts(on), texts, by=[route])
    [parts] = job.run(DropDuplicates(), parts, verdicts, by=[on])
    return parts
