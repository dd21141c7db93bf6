"""Beam wiring for deduplication."""

from typing import Any

import apache_beam as beam

from fimbeam.transforms.dedup.drops import JudgeTexts, ListDrops
from fimbeam.transforms.dedup.earlier import Earlier, ListIndexes
from fimbeam.transforms.dedup.exact import MatchTexts, SpreadTexts
from fimbeam.transforms.dedup.near import ROUNDS, MatchBands
from fimbeam.transforms.dedup.routes import Routes
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Result
from fimbeam.transforms.engine.transform import Run

_START = Slice(key="earlier/", stream="", part="", digest="", file="", offset=0, length=0, size=0)
"""A task runs only where it has a slice, though `ListIndexes` reads none."""


class FindDuplicates(beam.PTransform):
    """Takes the slices keyed `fingerprints/...`, and scatters on `parts` the stream `drops`: the rows to remove.

    `documents` is how many rows the fingerprints have, and `earlier` is what `earlier_indexes` returns.
    """

    def __init__(
        self,
        settings: DedupSettings,
        work: str,
        documents: int,
        parts: Route,
        fan_out: int,
        earlier: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self.settings = settings
        self.work = work
        self.parts = parts
        self.earlier = earlier
        self.routes = Routes.sized(documents + sum(Earlier.parse(text).documents for text in earlier), fan_out)

    def expand(self, results: Any) -> Any:
        routes, work = self.routes, self.work
        if self.earlier:
            start = results.pipeline | beam.Create([Result([_START])])
            results = (results, start | Run(ListIndexes(self.earlier), work, "earlier")) | beam.Flatten()
        results |= Run(SpreadTexts(routes), work, "fingerprints")
        results |= Run(MatchTexts(routes, self.settings), work, routes.texts)
        for number in range(ROUNDS if self.settings.near else 0):
            task = MatchBands(routes, self.settings.threshold, number)
            results |= f"Round {number}" >> Run(task, work, routes.bands)
        results |= Run(JudgeTexts(routes), work, routes.verdicts)
        return results | Run(ListDrops(self.parts), work, routes.origins)
