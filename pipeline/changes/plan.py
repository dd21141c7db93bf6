"""The steps and sizes of a build from commits."""

import sys

from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import Request
from fimbeam.transforms.assembly import CENSUS, fingerprinting, for_changes
from fimbeam.transforms.dataset.manifest import TEST
from fimbeam.transforms.engine import Memo
from fimbeam.transforms.objectives.changes.drafting import commits_objective
from fimbeam.transforms.objectives.changes.drawing import BOUNDS, DrawDrafts
from fimbeam.transforms.read.history.changes import ReadChanges
from fimbeam.transforms.read.history.survey import Survey

_FIRST_COMMITS = 2000
"""What these give tells how many more it takes."""
_MARGIN = 1.15
_TEST_COMMITS = 2
"""For each example that a test may have."""
_GROWTH = 3
"""A draft's bytes count so many times, for its labels and its mask."""


class ChangePlan(Plan):
    def __init__(self, request: Request, output: str, work: str, memo: Memo) -> None:
        super().__init__(request, output, work, memo)
        recipe = self.recipe
        self.first_steps = tuple(for_changes(recipe, self.judging_steps))
        self.last_steps = (*fingerprinting(recipe), CENSUS)
        has_number = recipe.examples.count and self.samples
        self.commits = _FIRST_COMMITS if has_number else commits_objective(self.spec).usual_commits
        """About how many are read for training. 0 is all."""

    def survey(self) -> Survey:
        recipe = self.recipe
        return Survey(self.listing, recipe.mix.validation, bool(recipe.for_test), recipe.examples.objective == "commit")

    def read_changes(self) -> ReadChanges:
        for_test = max(_FIRST_COMMITS, _TEST_COMMITS * self.recipe.examples.test_count)
        rates = {"train": self._rate("train", self.commits), TEST: self._rate(TEST, for_test)}
        steps = (*self.first_steps, *self.last_steps)
        return ReadChanges(self.recipe.reading, self.seal, steps, rates, self.spec.seed, self.memo)

    def draw_drafts(self) -> DrawDrafts:
        return DrawDrafts(self.spec, self.asked, bool(self.recipe.examples.count) and self._reads_all)

    def commits_needed(self) -> int:
        """For the examples that were asked for, if more can be read. Otherwise 0."""
        asked, drawn = self.recipe.examples.count, self.tally.get("drawn", "train")
        if drawn >= asked or self._reads_all or not self.samples:
            return 0
        return int(self.commits * _MARGIN * asked / max(drawn, 1))

    @property
    def asked(self) -> dict[str, int]:
        """The most examples in each split. One that is missing takes every draft."""
        recipe = self.recipe
        count, share = recipe.examples.count, recipe.mix.validation
        asked = {"train": count, "validation": max(round(count * share / (1 - share)), 1)}
        if not count:
            asked = {} if commits_objective(self.spec).uses_every_change else dict.fromkeys(asked, sys.maxsize)
        return asked | {TEST: recipe.examples.test_count}

    @property
    def bounds(self) -> dict[str, dict[str, int]]:
        found = {split: bounds for own in self.ledger.values(BOUNDS) for split, bounds in own.items()}
        return {split: found.get(split, {}) for split in self.asked}

    def text_bytes(self, split: str) -> int:
        return _GROWTH * self.tally.get("drawn_bytes", split)

    @property
    def _reads_all(self) -> bool:
        return self._rate("train", self.commits) == 1

    def _rate(self, side: str, commits: int) -> float:
        return min(commits / max(self.tally.get("usable", side), 1), 1) or 1
