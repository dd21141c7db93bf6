"""Gives each staged document a split and a number of copies, and draws the sample that a tokenizer is trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa

from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF, TEST
from fimbeam.transforms.engine import Inputs, Key, Output, Tally
from fimbeam.transforms.engine.tally import SAMPLE_SIZE
from fimbeam.transforms.mix.settings import MixSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.staging.part import PARTS, SAMPLE, Decisions, Drop, Part

SAMPLED_BYTES = 32 * KIB
"""Of one file, so that a few large ones do not shape the vocabulary."""
_FEW_REPOS = 5


def take_census(batch: Batch, _: None) -> Batch:
    """A step that counts what `Assign` must know of the whole corpus."""
    sampleable = sum(min(len(document.text), SAMPLED_BYTES) for document in batch.documents)
    batch.tally.count("staged", "sampleable", amount=sampleable)
    batch.tally.sample("repos", map(repo_mark, {document.repo for document in batch.documents}))
    return batch


def forget_splits(batch: Batch, _: None) -> Batch:
    """A step after which what an earlier build curated is deduplicated and split like any other document."""
    return batch.holding(replace(document, split="") if document.split else document for document in batch.documents)


def repo_mark(repo: str) -> str:
    """Tallies keep the lowest of these, which tell how many repos there are."""
    return f"{hash64('repo', repo):016x}"


def holds_out_repos(staged: Tally, share: float) -> bool:
    marks = staged.samples.get("repos", [])
    repos = len(marks) if len(marks) < SAMPLE_SIZE else SAMPLE_SIZE * 2**64 / (int(marks[-1], 16) + 1)
    return repos * share >= _FEW_REPOS


@dataclass(frozen=True)
class Assign:
    settings: MixSettings
    seed: int
    by_repo: bool
    input_weights: Mapping[int, float] = field(default_factory=dict)
    sample_rate: float = 0
    """The share of the training files that goes to the tokenizer's trainer."""
    takes, gives, activity = (PARTS,), (PARTS, SAMPLE), "mix"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            keys, decisions = part.keys.table(), part.decisions()
            sides = part.drafts.table()["side"].to_pylist() if part.drafts else [""] * len(keys)
            self._assign(keys, sides, decisions, output.tally)
            output.send(PARTS, part.key, part.with_decisions(decisions, output))
            if self.sample_rate:
                self._sample(part, keys["id"].to_pylist(), decisions, output)

    def _assign(self, keys: pa.Table, sides: list[str], decisions: Decisions, tally: Tally) -> None:
        language_weights = self.settings.by_language
        columns = keys.select(["id", "repo", "path", "language", "input", "split", "size"]).to_pydict().values()
        for row, (name, repo, path, language, number, split, size) in enumerate(zip(*columns, strict=True)):
            split = split or self._split(repo, path or name, sides[row])
            weight = language_weights.get(language, 1) * self.input_weights.get(number, 1)
            copies = self._copies(name, split, weight)
            decisions.splits.append(split)
            decisions.copies.append(copies)
            if not copies:
                decisions.drops.setdefault(row, Drop("mix", "sampled_out", f"its weight is {weight:g}"))
            if split == TEST:
                decisions.drops.setdefault(row, Drop("mix", AFTER_CUT_OFF, ""))
            if row not in decisions.drops:
                tally.count("planned", split, amount=size * copies)
                tally.count("planned", "bytes", amount=size)
                tally.count("planned", "files")

    def _split(self, repo: str, path: str, side: str) -> str:
        """Not by the text, so that a file stays in its split when it is edited. A commit has its `side`."""
        if side == TEST or (side and not self.by_repo):
            return side
        share, names = self.settings.validation, [repo] if self.by_repo and repo else [repo, path]
        return "validation" if share and Draws(self.seed, "split", *names).chance(share) else "train"

    def _copies(self, name: str, split: str, weight: float) -> int:
        if split == "validation":
            return int(weight >= 1 or Draws(self.seed, "copies", name).chance(weight))
        whole, rest = divmod(weight * self.settings.epochs, 1)
        return int(whole) + (rest > 0 and Draws(self.seed, "copies", name).chance(rest))

    def _sample(self, part: Part, names: list[str], decisions: Decisions, output: Output) -> None:
        training = (row for row in decisions.kept if decisions.splits[row] == "train")
        draws = {row: Draws(self.seed, "sample", names[row]).uniform() for row in training}
        if rows := [row for row, draw in draws.items() if draw < self.sample_rate]:
            texts = [text[:SAMPLED_BYTES] for text in part.texts.table()["text"].take(rows).to_pylist()]
            sample = pa.table({"draw": [draws[row] for row in rows], "text": texts})
            output.send(SAMPLE, Key("sample"), output.store(sample))
