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
_PLACES = pa.schema(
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
_ORDER = ("repo", "path", "id", "split", "language", "stars", "copies")


@dataclass(frozen=True)
class ListRepoFiles:
    """Sends the facts of each kept file to its repo."""

    reads_imports: bool
    repos: Route
    takes, gives, activity = (PARTS,), (FILES,), "order"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            output.scatter(FILES, self.repos, self._files(part))

    def _files(self, part: Part) -> pa.Table:
        decisions = part.decisions()
        rows = pa.array(decisions.kept, pa.int32())
        keys = part.keys.table().take(rows)
        imports = [""] * len(rows)
        if self.reads_imports:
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
        files = inputs.table(FILES).sort_by([(name, "ascending") for name in _ORDER])
        places = self._places(files, output)
        while batch := list(islice(places, _HELD_PLACES)):
            output.scatter(PLACES, self.parts, pa.table(list(zip(*batch, strict=True)), schema=_PLACES))

    def _places(self, files: pa.Table, output: Output) -> Iterator[tuple[Any, ...]]:
        for table in _repos(files):
            listing = Listing(table["repo"][0].as_py(), *(table[name].to_pylist() for name in Listing._fields[1:]))
            parts, rows = table["part"], table["row"].to_pylist()
            for count, group in enumerate(groups_of(listing, self.spec, self.group_bytes)):
                name = f"{listing.id[0]}/{count}"
                output.tally.count("planned", "grouped", amount=group.size)
                for number, place in group.places.items():
                    context = [group.places[other] for other in group.own[number]] if number in group.own else None
                    part = parts[number].as_py()
                    yield hash64(part), part, rows[number], name, place, context


def _repos(files: pa.Table) -> Iterator[pa.Table]:
    """A file with no repo is one of its own."""
    start = 0
    names = zip(files["repo"].to_pylist(), files["id"].to_pylist(), strict=True)
    for _, members in groupby(names, lambda pair: (pair[0], "" if pair[0] else pair[1])):
        count = sum(1 for _ in members)
        yield files.slice(start, count)
        start += count
