"""The stages that decide which drafts become examples: in each split and group, those with the lowest draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Piece
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF
from fimbeam.transforms.engine import Blob, Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.objectives.changes.base import FromCommits
from fimbeam.transforms.objectives.changes.drafting import commits_objective, load_commits_objective
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.changes import Draft, drafts_in
from fimbeam.transforms.staging.part import PARTS, Decisions, Part

DRAWS = Channel("draws", Slice)
BOUNDS = Channel("bounds", dict[str, dict[str, int]])
"""For a split, the highest draw that is taken in each group."""
_DRAWS = pa.schema({"group": pa.string(), "draw": pa.uint64(), "size": pa.int64()})


class Offer(NamedTuple):
    row: int
    commit: str
    split: str
    piece: Piece
    drafts: list[tuple[int, Draft]]
    """Each with its draw."""


def offers(part: Part, decisions: Decisions, objective: FromCommits) -> Iterator[Offer]:
    """Those of the changes that are kept, or that are only too late for training."""
    assert part.drafts
    table, keys = part.drafts.table(), part.keys.table().select(["id", "size"]).to_pydict().values()
    commits = table["commit"].to_pylist()
    # A copy's original may be held out, and must not show in the history of the commit's other changes.
    partly_copied = {commits[row] for row, drop in decisions.drops.items() if drop.step == "dedup"} - {""}
    for row, (name, size, commit, split) in enumerate(zip(*keys, commits, decisions.splits, strict=True)):
        if row not in decisions.drops or decisions.drops[row].reason == AFTER_CUT_OFF:
            drafts = drafts_in(table, row) if objective.uses_every_change or commit not in partly_copied else []
            drawn = [(hash64(objective.spec.seed, "draw", name, number), it) for number, it in enumerate(drafts)]
            yield Offer(row, commit, split, Piece(name, 0, size, 0), drawn)


@dataclass(frozen=True)
class ListDrafts:
    spec: ExampleSpec
    tokenizer: Blob
    limited: tuple[str, ...]
    """The other splits take every draft."""
    takes, gives, activity = (PARTS,), (DRAWS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        objective = load_commits_objective(self.spec, self.tokenizer)
        rows = defaultdict(list)
        for part in inputs[PARTS]:
            for *_, split, _, drafts in offers(part, part.decisions(), objective):
                if split not in self.limited:
                    output.tally.count("drawn_bytes", split, amount=sum(len(it.record) for _, it in drafts))
                    continue
                for draw, (group, record) in drafts:
                    # So that the number comes out exactly, only those count that fit.
                    with suppress(Rejection):
                        objective.check_draft(record)
                        rows[split].append((group, draw, len(record)))
        for split, own in rows.items():
            output.send(DRAWS, Key(split), output.store(pa.table(list(zip(*own, strict=True)), schema=_DRAWS)))


@dataclass(frozen=True)
class DrawDrafts:
    spec: ExampleSpec
    asked: Mapping[str, int]
    """By split."""
    fills_up: bool
    """Whether a number was asked for, and no commit is left to read."""
    takes, gives, activity = (DRAWS,), (BOUNDS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        split, draws = inputs.key.name, inputs.table(DRAWS)
        groups = {name: draws.filter(pc.equal(draws["group"], name)) for name in draws["group"].unique().to_pylist()}
        offered = {name: len(table) for name, table in groups.items()}
        fills_up = self.fills_up and split == "train"
        bounds = {}
        for name, count in commits_objective(self.spec).quotas(offered, self.asked[split], fills_up).items():
            if count:
                taken = groups[name].sort_by("draw")[:count]
                bounds[name] = taken["draw"][-1].as_py()
                output.tally.count("drawn", split, amount=count)
                output.tally.count("drawn_bytes", split, amount=pc.sum(taken["size"]).as_py())
        output.send(BOUNDS, inputs.key, {split: bounds})
