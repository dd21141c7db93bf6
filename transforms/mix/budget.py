"""Takes the copies of training files that a budget and its shares call for, once their tokens are known.

Each copy has a random place from 0 to 1, and a file's copies lie at even steps, so files with as many copies all give
their first before any gives its second. A cell takes its copies in that order until it is full. Counts by slot, which
is a range of places, show nearly where that is. Only the copies around that border meet in one task, which fills the
cell with those that still fit.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.engine import Channel, Inputs, Key, Output, Slice, Tally
from fimbeam.transforms.mix.amounts import Tokens, amounts
from fimbeam.transforms.staging.part import PARTS, Decisions, Drop, Part

Cell = tuple[int, int]
"""The numbers of a language's share and of an input's."""
BORDER = Channel("border", Slice)
TAKEN = Channel("taken", list[int])
"""A part's row for each copy that was taken at a border."""
_SLOTS = 256
_BORDER_COPIES = 500
"""Enough for some to be small."""
_ORDER = [(name, "ascending") for name in ("place", "path", "id", "input", "part", "row")]


class Copy(NamedTuple):
    row: int
    cell: Cell
    place: float
    tokens: int

    @property
    def slot(self) -> int:
        return int(self.place * _SLOTS)


class Border(NamedTuple):
    """All copies before these slots are taken, and none after them."""

    start: int
    stop: int
    tokens_left: int


@dataclass(frozen=True)
class Budget:
    tokens: int
    language_shares: Mapping[str, float]
    input_shares: Mapping[tuple[int, ...], float]
    """By the numbers of the inputs that have a share together."""
    seed: int
    by_repo: bool
    """Whether a repo's files have one place, and so stay together."""

    def copies(self, part: Part, decisions: Decisions) -> Iterator[Copy]:
        languages = {name: share for share, name in enumerate(self.language_shares)}
        inputs = {number: share for share, numbers in enumerate(self.input_shares) for number in numbers}
        other_languages, other_inputs = len(self.language_shares), len(self.input_shares)
        files = part.keys.table().select(["id", "repo", "language", "input"]).to_pylist()
        for row in decisions.kept:
            if decisions.splits[row] == "train":
                file, count = files[row], decisions.copies[row]
                cell = languages.get(file["language"], other_languages), inputs.get(file["input"], other_inputs)
                name = file["repo"] if self.by_repo and file["repo"] else file["id"]
                draw = Draws(self.seed, "budget", name).uniform()
                yield from (Copy(row, cell, (copy + draw) / count, decisions.tokens[row]) for copy in range(count))

    def table(self, tally: Tally, name: str) -> Tokens:
        """The `supply` or what was `taken`, in tokens by cell."""
        table = np.zeros((len(self.language_shares) + 1, len(self.input_shares) + 1))
        for cell, slots in tally.under(name).items():
            table[_cell_of(cell)] = sum(slots.values())
        return table

    def borders(self, tally: Tally) -> dict[Cell, Border]:
        languages, inputs = with_rest(self.language_shares.values()), with_rest(self.input_shares.values())
        wanted = amounts(self.table(tally, "supply"), languages, inputs, self.tokens)
        supply, copies = tally.under("supply"), tally.under("supplied copies")
        return {_cell_of(it): _border(round(wanted[_cell_of(it)]), supply[it], copies[it]) for it in supply}


def with_rest(shares: Collection[float]) -> list[float]:
    return [*shares, max(round(1 - sum(shares), 6), 0)]


def _border(wanted: int, tokens: Mapping[str, int], copies: Mapping[str, int]) -> Border:
    tokens_before, copies_before = (
        np.cumsum([0, *(counts.get(str(slot), 0) for slot in range(_SLOTS))]) for counts in (tokens, copies)
    )
    start = int(tokens_before.searchsorted(wanted, "right")) - 1
    stop = int(copies_before.searchsorted(copies_before[min(start + 1, _SLOTS)] + _BORDER_COPIES))
    return Border(start, stop, wanted - int(tokens_before[start]))


def _name(cell: Cell) -> str:
    return f"{cell[0]} {cell[1]}"


def _cell_of(name: str) -> Cell:
    language, number = map(int, name.split())
    return language, number


@dataclass(frozen=True)
class CountSupply:
    budget: Budget
    takes, gives, activity = (PARTS,), (PARTS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            for copy in self.budget.copies(part, part.decisions()):
                output.tally.count("supply", _name(copy.cell), str(copy.slot), amount=copy.tokens)
                output.tally.count("supplied copies", _name(copy.cell), str(copy.slot))
            output.send(PARTS, part.key, part)


@dataclass(frozen=True)
class ListBorders:
    budget: Budget
    borders: Mapping[Cell, Border]
    takes, gives, activity = (PARTS,), (PARTS, BORDER), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            copies = self.budget.copies(part, part.decisions())
            near = [it for it in copies if self.borders[it.cell].start <= it.slot < self.borders[it.cell].stop]
            if near:
                rows, cells, places, tokens = zip(*near, strict=True)
                names = part.keys.table().select(["path", "id", "input"]).take(list(rows)).to_pydict()
                own = {"cell": list(map(_name, cells)), "place": places, "tokens": tokens, "row": rows}
                table = pa.table(own | names | {"part": [part.name] * len(rows)})
                output.send(BORDER, Key("border"), output.store(table))
            output.send(PARTS, part.key, part)


@dataclass(frozen=True)
class FillBorders:
    borders: Mapping[Cell, Border]
    takes, gives, activity = (BORDER,), (TAKEN,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        left = {_name(cell): border.tokens_left for cell, border in self.borders.items()}
        taken: dict[str, list[int]] = {}
        copies = inputs.table(BORDER).sort_by(_ORDER).select(["cell", "tokens", "part", "row"])
        for cell, tokens, part, row in zip(*copies.to_pydict().values(), strict=True):
            if tokens <= left[cell]:
                left[cell] -= tokens
                taken.setdefault(part, []).append(row)
        for part, rows in taken.items():
            output.send(TAKEN, Key(part), rows)


@dataclass(frozen=True)
class TakeCopies:
    budget: Budget
    borders: Mapping[Cell, Border]
    takes, gives, activity = (PARTS, TAKEN), (PARTS,), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        [part] = inputs[PARTS]
        decisions, sizes = part.decisions(), part.keys.table()["size"].to_pylist()
        copies = list(self.budget.copies(part, decisions))
        taken = Counter(copy.row for copy in copies if copy.slot < self.borders[copy.cell].start)
        taken.update(row for rows in inputs[TAKEN] for row in rows)
        for row, copy in {copy.row: copy for copy in copies}.items():
            output.tally.count("taken", _name(copy.cell), "tokens", amount=taken[row] * copy.tokens)
            # `Assign` planned for every copy.
            output.tally.count("planned", "train", amount=(taken[row] - decisions.copies[row]) * sizes[row])
            decisions.copies[row] = taken[row]
            if not taken[row]:
                decisions.drops[row] = Drop("mix", "sampled_out", "it was not drawn for the budget or the shares")
                output.tally.count("planned", "bytes", amount=-sizes[row])
                output.tally.count("planned", "files", amount=-1)
        output.send(PARTS, part.key, part.with_decisions(decisions, output))
