"""The stages that decide each kept file's group. They move paths, sizes and imports, and never text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine import HASH, Channel, Inputs, Output, Route, Slice
from fimbeam.transforms.objectives.repos.order import Listing, groups_of
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.part import PARTS, Part
from fimbeam.transforms.syntax.imports.links import scan_imports

FILES = Channel("files", Slice)
PLACES = Channel("places", Slice)
PLACE = pa.schema(
    {
        HASH: pa.uint64(),
        "part": pa.string(),
        "row": pa.int32(),
        "group": pa.string(),
        "place": pa.int32(),
        "context": pa.list_(pa.int32()),
    }
)
"""A file in a group. `context` has the places of what may precede it, and is null where it is only context itself."""
_HELD_PLACES = 50_000
# All that can tell two files apart, so that their order never follows from where they were staged.
_ORDER = (HASH, "repo", "path", "id", "split", "language", "stars", "copies")


@dataclass(frozen=True)
class ListRepoFiles:
    """Sends the facts of each kept file to its repo."""

    reads_imports: bool
    repos: Route
    takes, gives, activity = (PARTS,), (PARTS, FILES), "order"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            output.scatter(FILES, self.repos, repo_files(part, self.reads_imports))
            # Flink cannot plan a job whose parts both go to this stage and pass it by.
            output.send(PARTS, inputs.key, part)


def repo_files(part: Part, reads_imports: bool) -> pa.Table:
    """The facts of its kept files, each with the hash of its repo."""
    decisions = part.decisions()
    rows = pa.array(decisions.kept, pa.int32())
    keys = part.keys.table().take(rows)
    imports = [""] * len(rows)
    if reads_imports:
        texts = part.texts.table()["text"].take(rows).to_pylist()
        imports = list(map(scan_imports, texts, keys["language"].to_pylist()))
    homes = zip(keys["repo"].to_pylist(), keys["id"].to_pylist(), strict=True)
    return pa.table(
        {
            **{name: keys[name] for name in ("repo", "id", "path", "language", "size", "stars")},
            "split": pa.array(decisions.splits, pa.string()).take(rows),
            "copies": pa.array(decisions.copies, pa.int32()).take(rows),
            "imports": pa.array(imports, pa.string()),
            "part": pa.repeat(part.name, len(rows)),
            "row": rows,
            HASH: pa.array([hash64(repo or name) for repo, name in homes], pa.uint64()),
        }
    )


@dataclass(frozen=True)
class GroupRepoFiles:
    """Orders whole repos, and tells each part the groups that need its files."""

    spec: ExampleSpec
    group_bytes: int
    parts: Route
    takes, gives, activity = (FILES,), (PLACES,), "order"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        send_places(self._places(in_order(inputs.table(FILES)), output), PLACE, self.parts, output)

    def _places(self, files: pa.Table, output: Output) -> Iterator[tuple[Any, ...]]:
        for listing, table in each_repo(files):
            parts, rows = table["part"], table["row"].to_pylist()
            for count, group in enumerate(groups_of(listing, self.spec, self.group_bytes)):
                name = f"{listing.id[0]}/{count}"
                output.tally.count("planned", "grouped", amount=group.size)
                for number, place in group.places.items():
                    context = [group.places[other] for other in group.own[number]] if number in group.own else None
                    part = parts[number].as_py()
                    yield hash64(part), part, rows[number], name, place, context


def send_places(places: Iterator[tuple[Any, ...]], schema: pa.Schema, parts: Route, output: Output) -> None:
    while batch := list(islice(places, _HELD_PLACES)):
        output.scatter(PLACES, parts, pa.table(list(zip(*batch, strict=True)), schema=schema))


def in_order(files: pa.Table) -> pa.Table:
    return files.sort_by([(name, "ascending") for name in _ORDER])


def each_repo(files: pa.Table) -> Iterator[tuple[Listing, pa.Table]]:
    """Its listing and its rows, of files that are `in_order`. A file with no repo is one of its own."""
    start = 0
    names = zip(files["repo"].to_pylist(), files["id"].to_pylist(), strict=True)
    for _, members in groupby(names, lambda pair: (pair[0], "" if pair[0] else pair[1])):
        count = sum(1 for _ in members)
        table = files.slice(start, count)
        yield Listing(table["repo"][0].as_py(), *(table[name].to_pylist() for name in Listing._fields[1:])), table
        start += count
