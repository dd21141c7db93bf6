"""The stages that decide which drafts become examples: in each split and group, those with the lowest draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Piece
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF
from fimbeam.transforms.engine import Blob, Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.objectives.changes.drafting import commits_objective
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.changes import Draft, drafts_in
from fimbeam.transforms.staging.part import PARTS, Decisions, Part
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

DRAWS = Channel("draws", Slice)
BOUNDS = Channel("bounds", dict[str, dict[str, int]])
"""For a split, the highest draw that is taken in each group."""
_DRAWS = pa.schema({"group": pa.string(), "draw": pa.uint64(), "size": pa.int64()})


class Offer(NamedTuple):
    row: int
    split: str
    piece: Piece
    drafts: list[tuple[int, Draft]]
    """Each with its draw."""


def offers(part: Part, decisions: Decisions, seed: int) -> Iterator[Offer]:
    """Those of the changes that are kept, or that are only too late for training."""
    assert part.drafts
    drafts, keys = part.drafts.table(), part.keys.table().select(["id", "size"]).to_pydict().values()
    for row, (name, size, split) in enumerate(zip(*keys, decisions.splits, strict=True)):
        if row not in decisions.drops or decisions.drops[row].reason == AFTER_CUT_OFF:
            drawn = [(hash64(seed, "draw", name, number), it) for number, it in enumerate(drafts_in(drafts, row))]
            yield Offer(row, split, Piece(name, 0, size, 0), drawn)


@dataclass(frozen=True)
class ListDrafts:
    spec: ExampleSpec
    tokenizer: Blob
    limited: tuple[str, ...]
    """The other splits take every draft."""
    takes, gives, activity = (PARTS,), (DRAWS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        objective = commits_objective(self.spec)(shipped_tokenizer(self.tokenizer), self.spec)
        rows = defaultdict(list)
        for part in inputs[PARTS]:
            for _, split, _, drafts in offers(part, part.decisions(), self.spec.seed):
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
    takes, gives, activity = (DRAWS,), (BOUNDS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        split, draws = inputs.key.name, inputs.table(DRAWS)
        groups = {name: draws.filter(pc.equal(draws["group"], name)) for name in draws["group"].unique().to_pylist()}
        offered = {name: len(table) for name, table in groups.items()}
        fills_up = split == "train" and bool(self.spec.examples.count)
        bounds = {}
        for name, count in commits_objective(self.spec).quotas(offered, self.asked[split], fills_up).items():
            if count:
                taken = groups[name].sort_by("draw")[:count]
                bounds[name] = taken["draw"][-1].as_py()
                output.tally.count("drawn", split, amount=count)
                output.tally.count("drawn_bytes", split, amount=int(np.sum(taken["size"].to_numpy())))
        output.send(BOUNDS, inputs.key, {split: bounds})
