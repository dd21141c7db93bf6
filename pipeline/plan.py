"""What the graph needs to know, and the sizes that follow from the counts so far. None depends on the workers."""

import uuid

from fimbeam.pipeline.request import Request
from fimbeam.transforms.assembly import CENSUS, cheap_rules, fingerprinting, parsing, scoring, scrubbing, splitting
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.dataset.manifest import SPLITS
from fimbeam.transforms.dataset.records import column_type
from fimbeam.transforms.engine import Blob, Key, Memo, Output, Route, Tally
from fimbeam.transforms.engine.ledger import Ledger
from fimbeam.transforms.engine.task import Task
from fimbeam.transforms.git.address import address_of
from fimbeam.transforms.mix.assign import Assign, holds_out_repos
from fimbeam.transforms.mix.budget import Budget
from fimbeam.transforms.objectives.completion.planning import Totals
from fimbeam.transforms.objectives.fitting import TOKENIZER
from fimbeam.transforms.read.curate import SNAPSHOTS, Curate, Unpack
from fimbeam.transforms.read.listing import INPUTS, Listing, send_inputs
from fimbeam.transforms.read.repositories import Snapshot
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.row_layout import packer_for
from fimbeam.transforms.staging.additions import COMMITS
from fimbeam.transforms.tokenizers.shipping import Shipment
from fimbeam.transforms.write.cut import ShardLimit
from fimbeam.transforms.write.shards import RowFormat

_PARTS_PER_TASK = 8
_FILES_PER_TASK = 10_000
_RECORDS_PER_SHARD = 50_000
_TABLE_BYTES = 24 * MIB
_COLUMN_BYTES = 8
"""A user's column has a value in every record of a table, even where most have none."""
_GROWTH = 4
"""The bytes of a row for each byte of its text: one id. Code has a third of that with a tokenizer that suits it."""
_HOLE_BYTES = 8 * KIB
"""What a hole counts as. Its prompt has less text than this, but each token has a label and a mask too."""
_SAMPLE_MARGIN = 1.5
"""Duplicates and held-out files are drawn for the tokenizer's sample too, and then left out of it."""


class Plan:
    def __init__(self, request: Request, output: str, work: str, memo: Memo | None = None) -> None:
        """Writes what the workers need of the request into the work folder."""
        self.request = request
        self.recipe = recipe = request.recipe
        self.spec = recipe.example_spec
        self.trains = bool(recipe.output.row_formats) and not recipe.tokenizer.name
        self.groups_repos = bool(recipe.output.row_formats) and recipe.repo.mode != "file"
        self.draws_holes = bool(recipe.output.row_formats) and recipe.examples.objective == "completion"
        self.samples = self.draws_holes or (bool(recipe.output.row_formats) and recipe.of_commits)
        self.seal = Seal()
        self.memo = memo or Memo()
        self.listing = Listing(recipe.reading, output, self.seal, run=uuid.uuid4().hex)
        self.ledger = _first_ledger(request, self.seal, work)

        self.rules = tuple(cheap_rules(recipe, request.repos, request.benchmarks, work))
        self.judging_steps = (*self.rules, *scoring(recipe, request.steps))
        self.first_steps = (*self.judging_steps, *scrubbing(recipe))
        """Text reaches a work file only after these."""
        # Curated documents always have outlines, since any later build may read those.
        outlines = recipe.uses_syntax or "documents" in recipe.output.formats
        self.last_steps = (*parsing(recipe, outlines), *splitting(recipe), *fingerprinting(recipe), CENSUS)

    @property
    def tally(self) -> Tally:
        """Of the phases that have run."""
        return self.ledger.tally

    @property
    def listing_tasks(self) -> list[Task]:
        return [[message] for message in self.ledger.messages(INPUTS)]

    @property
    def tokenizer(self) -> Blob | None:
        return next(iter(self.ledger.values(TOKENIZER)), None)

    @property
    def snapshots(self) -> list[tuple[str, Snapshot]]:
        """Each with its repo, in an order that does not follow that of the inputs."""
        addresses = ((address_of(self.request.inputs[it.input]), it) for it in self.ledger.values(SNAPSHOTS))
        named = [(address.repo, snapshot) for address, snapshot in addresses if address]
        return sorted(named, key=lambda pair: (pair[0], pair[1].tip, pair[1].input))

    @property
    def has_additions(self) -> bool:
        return bool(self.ledger.pages.get(COMMITS.name))

    @property
    def staged_files(self) -> int:
        return self.tally.get("staged", "files")

    @property
    def compared_files(self) -> int:
        return self.staged_files + sum(data_set.documents for data_set in self.request.earlier)

    @property
    def deduplicates(self) -> bool:
        any_new = self.staged_files > self.tally.get("staged", "curated_before")
        return self.recipe.run.runs("dedup") and (any_new or bool(self.request.earlier))

    @property
    def grouped_bytes(self) -> int:
        return self.tally.get("planned", "grouped")

    @property
    def parts_route(self) -> Route:
        return self._route("parts", self.tally.get("staged", "parts"), _PARTS_PER_TASK)

    @property
    def repos_route(self) -> Route:
        return Route("repos", self.staged_files // _FILES_PER_TASK + 1, self.recipe.run.fan_out)

    @property
    def budget(self) -> Budget | None:
        mix = self.recipe.mix
        if not mix.budget_keys:
            return None
        return Budget(
            int(mix.tokens), mix.language_shares, self.request.input_shares, self.spec.seed, self.groups_repos
        )

    @property
    def holes(self) -> Totals:
        return Totals.of(self.recipe.examples.count, self.tally)

    @property
    def user_columns(self) -> dict[str, str]:
        return {name: column_type(kinds) for name, kinds in self.tally.under("columns").items()}

    def unpack(self) -> Unpack:
        return Unpack(self.recipe.reading, self.seal, self.first_steps, self.memo)

    def curate(self) -> Curate:
        return Curate(self.recipe.reading, self.seal, self.first_steps, self.last_steps, self.memo)

    def assign(self) -> Assign:
        recipe = self.recipe
        by_repo = holds_out_repos(self.tally, recipe.mix.validation)
        sample_bytes = recipe.tokenizer.sample_bytes * _SAMPLE_MARGIN if self.trains else 0
        sample_rate = sample_bytes / max(self.tally.get("staged", "sampleable"), 1)
        return Assign(recipe.mix, recipe.run.seed, by_repo, self.request.input_weights, sample_rate)

    def shard_routes(self) -> dict[str, Route]:
        shard_bytes, kept = self.recipe.output.shard_bytes, self.tally.get("planned", "files")
        amounts = {
            **{split: (self.text_bytes(split), shard_bytes) for split in SPLITS},
            "index": (kept, _RECORDS_PER_SHARD),
            "skipped": (kept, _RECORDS_PER_SHARD),
            "scrubbed": (self.tally.get("staged", "replacements"), _RECORDS_PER_SHARD),
            "rejected": (self.tally.get("read") - kept, _RECORDS_PER_SHARD),
        }
        if "documents" in self.recipe.output.formats:
            amounts["documents"] = (self.tally.get("planned", "bytes"), shard_bytes)
        return {name: self._route(name, *amount) for name, amount in amounts.items()}

    def shard_limits(self, routes: dict[str, Route]) -> dict[str, ShardLimit]:
        """For each of the shard routes. A bucket of text stays whole unless its rows are far larger than that text."""
        shard_bytes, planned = self.recipe.output.shard_bytes, self.tally.under("planned")
        record_bytes = _COLUMN_BYTES * len(self.user_columns)
        limits = dict.fromkeys(routes, ShardLimit(2 * _TABLE_BYTES, _TABLE_BYTES, record_bytes))
        example_bytes = packer_for(self.recipe, 0).least_example_bytes if self.tokenizer else 0
        texts = {split: (self.text_bytes(split), example_bytes) for split in SPLITS}
        if "documents" in routes:
            texts["documents"] = (planned.get("bytes", 0), record_bytes)
        for name, (text_bytes, row_bytes) in texts.items():
            limits[name] = ShardLimit(_GROWTH * text_bytes // routes[name].buckets, shard_bytes, row_bytes)
        return limits

    def row_format(self) -> RowFormat | None:
        return row_format(self.recipe, tokenizer) if (tokenizer := self.tokenizer) else None

    def text_bytes(self, split: str) -> int:
        """Behind the split's examples."""
        if not self.draws_holes:
            return self.tally.get("planned", split)
        return quota.holes * _HOLE_BYTES if (quota := self.holes.quotas.get(split)) else 0

    def _route(self, name: str, amount: int, per_bucket: int) -> Route:
        return Route(name, max(1, amount // per_bucket), self.recipe.run.fan_out)


def row_format(recipe: Recipe, tokenizer: Blob) -> RowFormat:
    facts, output = Shipment.read(tokenizer).facts, recipe.output
    packer = packer_for(recipe, facts["pad_id"])
    return RowFormat(packer, packer.length, tuple(output.row_formats), facts["size"], output.separate_provenance)


def _first_ledger(request: Request, seal: Seal, work: str) -> Ledger:
    output, ledger = Output(work), Ledger()
    send_inputs(request.inputs, seal, output)
    if request.tokenizer:
        output.send(TOKENIZER, Key("given"), Blob.of(request.tokenizer.pack(), work))
    earlier = [message for data_set in request.earlier for message in data_set.messages()]
    ledger.write_page(work, [*output.finish().messages, *earlier])
    return ledger
