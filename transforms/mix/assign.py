"""Gives each staged document its verdict: dropped, or kept in a split with a number of copies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.engine.parts import by_part
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.tally import SAMPLE_SIZE, Tally
from fimbeam.transforms.engine.task import Output, Result
from fimbeam.transforms.mix.settings import MixSettings

VERDICTS = pa.schema({"split": pa.string(), "copies": pa.int32(), "reason": pa.string(), "detail": pa.string()})
SAMPLED_BYTES = 32 * KIB
"""Of one file, so that a few large ones do not shape the vocabulary."""
_FEW_REPOS = 5


def repo_mark(repo: str) -> str:
    """Tallies keep the lowest of these, which tell how many repos there are."""
    return f"{hash64('repo', repo):016x}"


def holds_out_repos(staged: Tally, share: float) -> bool:
    marks = staged.samples.get("repos", [])
    repos = len(marks) if len(marks) < SAMPLE_SIZE else SAMPLE_SIZE * 2**64 / (int(marks[-1], 16) + 1)
    return repos * share >= _FEW_REPOS


@dataclass(frozen=True)
class Assign:
    """Takes whole parts with their drops, and hands each on under its own key, with its verdicts."""

    settings: MixSettings
    seed: int
    by_repo: bool
    input_weights: Mapping[int, float] = field(default_factory=dict)
    sample_rate: float = 0
    """The share of the training files that goes to the tokenizer's trainer."""

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("mix"):
            language_weights = self.settings.by_language
            drops = gather(slices, "drops")
            dropped = {(drop["part"], drop["row"]): drop for drop in drops.to_pylist()} if drops else {}
            for part, streams in by_part(slices).items():
                keys = streams["keys"].table().select(["id", "repo", "language", "input", "split", "size"]).to_pydict()
                verdicts = []
                for row, (name, repo, language, number, split, size) in enumerate(zip(*keys.values(), strict=True)):
                    drop = dropped.get((part, row))
                    # What an earlier run curated is final, unless this one is told to leave out another data set.
                    if split and drop and drop["reason"] != "in_earlier_data_set":
                        drop = None
                    split = split or self._split(repo if self.by_repo and repo else name)
                    weight = language_weights.get(language, 1) * self.input_weights.get(number, 1)
                    copies = self._copies(name, split, weight)
                    if drop:
                        verdicts.append((split, 0, drop["reason"], drop["detail"]))
                    elif not copies:
                        verdicts.append((split, 0, "sampled_out", f"its weight is {weight:g}"))
                    else:
                        verdicts.append((split, copies, "", ""))
                        output.tally.count(f"planned/{split}/bytes", size * copies)
                        output.tally.count("planned/bytes", size)
                        output.tally.count("planned/files")
                table = pa.table(list(zip(*verdicts, strict=True)) or [[]] * len(VERDICTS), schema=VERDICTS)
                output.put(f"part/{part}", "verdicts", table, part=part)
                for piece in streams.values():
                    output.forward(piece, f"part/{part}")
                if self.sample_rate:
                    self._sample(keys["id"], table, streams["texts"], output)

    def _split(self, name: str) -> str:
        share = self.settings.validation
        return "validation" if share and Draws(self.seed, "split", name).chance(share) else "train"

    def _copies(self, name: str, split: str, weight: float) -> int:
        if split == "validation":
            return int(weight >= 1 or Draws(self.seed, "copies", name).chance(weight))
        whole, rest = divmod(weight * self.settings.epochs, 1)
        return int(whole) + (rest > 0 and Draws(self.seed, "copies", name).chance(rest))

    def _sample(self, names: list[str], verdicts: pa.Table, texts: Slice, output: Output) -> None:
        draws = np.array([Draws(self.seed, "sample", name).uniform() for name in names])
        training = (verdicts["copies"].to_numpy() > 0) & (verdicts["split"].to_numpy() == "train")
        if len(rows := np.flatnonzero(training & (draws < self.sample_rate))):
            sample = [text[:SAMPLED_BYTES] for text in texts.table()["text"].take(rows).to_pylist()]
            output.put("sample/all", "sample", pa.table({"draw": draws[rows], "text": sample}))


def address_parts(result: Result, route: Route, deduplicates: bool) -> Result:
    """Sends each part to where its drops will arrive, and its fingerprints also to deduplication."""
    slices = [replace(piece, key=route.key_of(hash64(piece.part))) for piece in result.slices]
    if deduplicates:
        # Several parts to a task, since fingerprints are small.
        slices += [
            replace(piece, key=f"fingerprints/{piece.key}") for piece in slices if piece.stream == "fingerprints"
        ]
    return Result(slices, result.tally)
