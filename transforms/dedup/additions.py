"""Keeps out of the test what a commit copied from another input. Its own repository was searched as it was read."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from fimbeam.transforms.engine import Channel, Inputs, Key, Output, Slice
from fimbeam.transforms.staging.additions import COMMITS, Addition, Commits
from fimbeam.transforms.staging.part import PARTS
from fimbeam.transforms.staging.phrases import Phrases

FOUND = Channel("found", Slice)
"""The numbers of the additions' phrases that a training file has."""
_IN_TRAINING = -1


@dataclass(frozen=True)
class FindCopies:
    commits: tuple[Commits, ...]
    takes, gives, activity = (PARTS,), (FOUND,), "test"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        phrases = Phrases(addition.lines for commits in self.commits for addition in commits.additions())
        for part in inputs[PARTS]:
            phrases.look_in((_IN_TRAINING, text.encode()) for text in part.texts.table()["text"].to_pylist())
        found = np.flatnonzero(phrases.first_seen == _IN_TRAINING)
        output.send(FOUND, Key("test"), output.store(pa.table({"phrase": found})))


@dataclass(frozen=True)
class DropCopies:
    """Of the inputs that share a commit or its code, as forks do, the first keeps it."""

    commits: tuple[Commits, ...]
    """Those of an input stand together."""
    takes, gives, activity = (FOUND,), (COMMITS,), "test"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        ranks = {number: rank for rank, number in enumerate(dict.fromkeys(it.input for it in self.commits))}
        ranked = [(ranks[commits.input], commits, commits.additions()) for commits in self.commits]
        phrases = Phrases(addition.lines for *_, additions in ranked for addition in additions)
        for found in inputs[FOUND]:
            phrases.first_seen[found.table()["phrase"].to_numpy()] = _IN_TRAINING
        phrases.look_in((rank, b"".join(it.lines.values())) for rank, _, additions in ranked for it in additions)
        commit_ranks: dict[str, int] = {}
        file_commits: dict[str, str] = {}
        for number, (rank, commits, additions) in enumerate(ranked):
            own = [it for it in additions if commit_ranks.setdefault(it.commit, rank) == rank]
            # A file may come back to the very same text, whose holes would have the same ids.
            own = [it for it in own if file_commits.setdefault(it.file, it.commit) == it.commit]
            unseen = [_unseen(addition, phrases, rank) for addition in own]
            output.send(COMMITS, Key("test", number), commits.with_additions(unseen, output))


def _unseen(addition: Addition, phrases: Phrases, rank: int) -> Addition:
    new = phrases.unseen(addition.lines, addition.new, rank)
    return replace(addition, new=new, holes=min(addition.holes, sum(bool(addition.lines[it]) for it in new)))
