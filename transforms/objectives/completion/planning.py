"""The stages that decide how many holes each file gets, and in which group. They move facts, and never text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine import HASH, Inputs, Output, Route, Tally
from fimbeam.transforms.objectives.completion.groups import groups_of
from fimbeam.transforms.objectives.completion.quotas import Quota, quotas
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.repos.ordering import (
    FILES,
    PLACE,
    PLACES,
    each_repo,
    in_order,
    repo_files,
    send_places,
)
from fimbeam.transforms.staging.part import PARTS, Part, documents_of
from fimbeam.transforms.syntax.imports.links import reexports

_PLACE = PLACE.append(pa.field("holes", pa.int64()))


@dataclass(frozen=True)
class WeighFiles:
    """Sends the facts of each kept file to its repo, and counts the code that reaches each bucket of repos."""

    repos: Route
    takes, gives, activity = (PARTS,), (PARTS, FILES), "order"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            files = _weighed(part)
            buckets = self.repos.bucket(files[HASH].to_numpy()).tolist()
            for bucket, split, weight in zip(
                buckets, *files.select(["split", "weight"]).to_pydict().values(), strict=True
            ):
                output.tally.count("weights", split, str(bucket), amount=weight)
            output.scatter(FILES, self.repos, files)
            # Flink cannot plan a job whose parts both go to this stage and pass it by.
            output.send(PARTS, inputs.key, part)


def _weighed(part: Part) -> pa.Table:
    files = repo_files(part, reads_imports=True)
    documents = documents_of(part.table().take(files["row"]))
    weights = np.array([Source(document, "").weights.sum() for document in documents], np.int64)
    hands_on = [reexports(it.path, it.text, it.language) for it in documents]
    files = files.append_column("weight", pa.array(weights * files["copies"].to_numpy()))
    return files.append_column("reexports", pa.array(hands_on, pa.bool_()))


class Totals(NamedTuple):
    """What is known of the holes once `WeighFiles` has run."""

    quotas: dict[str, Quota]
    text_bytes: int

    @classmethod
    def of(cls, asked: int, tally: Tally) -> "Totals":
        counts = tally.under("weights").items()
        weights = {split: {int(bucket): weight for bucket, weight in own.items()} for split, own in counts}
        return cls(quotas(asked, weights), tally.get("planned", "bytes"))


@dataclass(frozen=True)
class AllotHoles:
    """Gives whole repos their holes, and tells each part the groups that need its files."""

    quotas: dict[str, Quota]
    seed: int
    parts: Route
    takes, gives, activity = (FILES,), (PLACES,), "order"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        files = in_order(inputs.table(FILES))
        files = files.append_column("holes", pa.array(self._holes(files, inputs.key.bucket)))
        send_places(_places(files), _PLACE, self.parts, output)

    def _holes(self, files: pa.Table, bucket: int) -> Any:
        holes = np.zeros(len(files), np.int64)
        names, splits, weights = (files[name].to_numpy() for name in ("id", "split", "weight"))
        for split, quota in self.quotas.items():
            holes[splits == split] = list(quota.shares(bucket, weights[splits == split].tolist(), self.seed))
        # Without deduplication a file may be listed twice. Its first listing draws for both, or holes would repeat.
        firsts = np.flatnonzero(np.append(True, names[1:] != names[:-1]))
        merged = np.zeros_like(holes)
        merged[firsts] = np.add.reduceat(holes, firsts)
        return merged


def _places(files: pa.Table) -> Iterator[tuple[Any, ...]]:
    for listing, table in each_repo(files):
        parts, rows, holes, hands_on = table.select(["part", "row", "holes", "reexports"]).to_pydict().values()
        for count, (own, library) in enumerate(groups_of(listing, holes, hands_on)):
            name = f"{listing.id[0]}/{count}"
            for number in library:
                drawn = holes[number] if number in own else 0
                yield hash64(parts[number]), parts[number], rows[number], name, number, own.get(number), drawn
