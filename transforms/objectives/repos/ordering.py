"""The tasks that decide each kept file's group. They move paths, sizes and imports, and never text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine.parts import by_part
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.objectives.repos.order import Listing, groups_of
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.syntax.imports.links import scan_imports

PLACES = pa.schema(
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
    """Sends the facts of each kept file to its repo, and the part to where its files' places will arrive."""

    reads_imports: bool
    repos: Route
    parts: Route

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("imports"):
            for part, streams in by_part(slices).items():
                output.scatter(self.repos, "files", self._files(part, streams))
                for piece in streams.values():
                    output.forward(piece, self.parts.key_of(hash64(part)))

    def _files(self, part: str, streams: dict[str, Slice]) -> pa.Table:
        verdicts = streams["verdicts"].table()
        rows = pc.indices_nonzero(verdicts["copies"].combine_chunks())
        keys = streams["keys"].table().take(rows)
        imports = [""] * len(rows)
        if self.reads_imports:
            texts = streams["texts"].table()["text"].take(rows).to_pylist()
            imports = list(map(scan_imports, texts, keys["language"].to_pylist()))
        homes = zip(keys["repo"].to_pylist(), keys["id"].to_pylist(), strict=True)
        return pa.table(
            {
                **{name: keys[name] for name in ("repo", "id", "path", "language", "size", "stars")},
                **{name: verdicts[name].take(rows) for name in ("split", "copies")},
                "imports": pa.array(imports, pa.string()),
                "part": pa.repeat(part, len(rows)),
                "row": rows,
                HASH: pa.array([hash64(repo or name) for repo, name in homes], pa.uint64()),
            }
        )


@dataclass(frozen=True)
class GroupRepoFiles:
    """Orders whole repos, and tells each part the groups that need its files."""

    recipe: Recipe
    group_bytes: int
    parts: Route

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("order"):
            files = gather(slices, "files")
            assert files is not None
            files = files.sort_by([(name, "ascending") for name in _ORDER])
            places = self._places(files, output)
            while batch := list(islice(places, _HELD_PLACES)):
                output.scatter(self.parts, "places", pa.table(list(zip(*batch, strict=True)), schema=PLACES))

    def _places(self, files: pa.Table, output: Output) -> Iterator[tuple[Any, ...]]:
        for table in _repos(files):
            listing = Listing(table["repo"][0].as_py(), *(table[name].to_pylist() for name in Listing._fields[1:]))
            parts, rows = table["part"], table["row"].to_pylist()
            for count, group in enumerate(groups_of(listing, self.recipe, self.group_bytes)):
                name = f"{listing.id[0]}/{count}"
                output.tally.count("planned/grouped", group.size)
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
