"""What the graph needs to know, and the sizes that follow from the counts so far. None depends on the workers."""

from dataclasses import dataclass, field

from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.mix.assign import Assign, holds_out_repos
from fimbeam.transforms.pack.shard import RowFormat
from fimbeam.transforms.recipe import Recipe, RunSettings
from fimbeam.transforms.tokenizers.shipping import Shipment

SPLITS = ("train", "validation")
_PARTS_PER_TASK = 8
_RECORDS_PER_SHARD = 50_000
_SAMPLE_MARGIN = 1.5
"""Duplicates and held-out files are drawn for the tokenizer's sample too, and then left out of it."""


@dataclass
class Plan:
    recipe: Recipe
    output: str
    work: str
    run: str
    """A name that no other run has."""
    benchmarks: str = ""
    earlier: tuple[str, ...] = ()
    input_weights: dict[int, float] = field(default_factory=dict)
    tokenizer: str = ""
    """The work file that holds it, once there is one."""
    tally: Tally = field(default_factory=Tally)
    """Of the phases that have run."""

    @property
    def curation(self) -> Recipe:
        """The recipe without what comes after curation, so that a change there keeps the curated parts."""
        sections = ("read", "select", "quality", "scrub", "grammar", "dedup")
        return Recipe(
            run=RunSettings(skip=self.recipe.run.skip), **{name: getattr(self.recipe, name) for name in sections}
        )

    @property
    def outlines(self) -> bool:
        """Curated documents always have them, since any later build may read those."""
        return self.recipe.uses_syntax or "documents" in self.recipe.output.formats

    @property
    def staged_files(self) -> int:
        return self._count("staged/files")

    @property
    def deduplicates(self) -> bool:
        new = self.staged_files > self._count("staged/curated_before")
        return self.recipe.run.runs("dedup") and (new or bool(self.earlier))

    @property
    def trains(self) -> bool:
        return bool(self.recipe.output.row_formats) and not self.recipe.tokenizer.name

    @property
    def groups_repos(self) -> bool:
        return bool(self.recipe.output.row_formats) and self.recipe.repo.mode != "file"

    @property
    def grouped_bytes(self) -> int:
        return self._count("planned/grouped")

    @property
    def parts_route(self) -> Route:
        return self._route("parts", self._count("staged/parts"), _PARTS_PER_TASK)

    def assign(self) -> Assign:
        recipe = self.recipe
        wanted = recipe.tokenizer.sample_bytes * _SAMPLE_MARGIN if self.trains else 0
        by_repo = holds_out_repos(self.tally, recipe.mix.validation)
        return Assign(
            recipe.mix, recipe.run.seed, by_repo, self.input_weights, wanted / self._count("staged/sampleable")
        )

    def shard_routes(self) -> dict[str, Route]:
        shard_bytes = self.recipe.output.shard_bytes
        planned = {split: self._count(f"planned/{split}/bytes") for split in SPLITS}
        kept = self._count("planned/files")
        amounts = {
            **{split: (size, shard_bytes) for split, size in planned.items()},
            "index": (kept, _RECORDS_PER_SHARD),
            "skipped": (kept, _RECORDS_PER_SHARD),
            "rejected": (self._count("read") - kept, _RECORDS_PER_SHARD),
        }
        if "documents" in self.recipe.output.formats:
            amounts["documents"] = (self._count("planned/bytes"), shard_bytes)
        return {name: self._route(name, *amount) for name, amount in amounts.items()}

    def row_format(self) -> RowFormat | None:
        if not self.tokenizer:
            return None
        facts = Shipment.read(self.tokenizer).facts
        return RowFormat.of(self.recipe, facts.pad_id, facts.size)

    def _count(self, name: str) -> int:
        return self.tally.counts.get(name, 0)

    def _route(self, name: str, amount: int, per_bucket: int) -> Route:
        return Route(name, max(1, amount // per_bucket), self.recipe.run.fan_out)
