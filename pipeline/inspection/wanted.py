"""The filters of `inspect`, and the rows that pass them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from fimbeam.pipeline.inspection.built import Built, Record, full_name, reading
from fimbeam.pipeline.inspection.examples import Placed, examples_at
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import CONTEXT
from fimbeam.transforms.dataset.shard import Shard
from fimbeam.transforms.filter.rules import globs
from fimbeam.transforms.syntax.languages import normal_language


@dataclass(frozen=True)
class Wanted:
    """An empty field lets everything pass."""

    language: str = ""
    path: str = ""
    span: str = ""

    def check(self, built: Built) -> None:
        counts = built.manifest["counts"]
        if self.language:
            known("language", normal_language(self.language) or "unknown", counts["languages"])
        if self.span:
            known("span kind or layout", self.span.lower(), [*counts["spans"], *counts["layouts"]])

    def has_file(self, record: Record) -> bool:
        if self.language and record["language"] != normal_language(self.language):
            return False
        return not self.path or is_named(record, self.path)

    def ids(self, built: Built) -> set[str] | None:
        if not (self.language or self.path):
            return None
        return {record["id"] for record in built.files() if self.has_file(record)}


def known(what: str, name: str, names: Collection[str]) -> None:
    if name not in names:
        others = f"It has: {', '.join(names)}." if names else "It has none at all."
        raise RequestError(f"This data set has no {what} {name!r}. {others}")


def is_named(record: Record, given: str) -> bool:
    """By any run of the parts of its name, by its place on a disk, or by a glob; in any letter case."""
    name, given = full_name(record).lower(), given.lower()
    literal = given.replace("\\", "/").removeprefix("./").strip("/")
    if f"/{literal}/" in f"/{name}/" or ("/" in name and literal.endswith(f"/{name}")):
        return True
    is_glob = any(mark in given for mark in "*?[") and globs.is_valid(given)
    return is_glob and (globs.matches(name, (given,)) or globs.matches(record["path"], (given,)))


@dataclass(frozen=True)
class Found:
    shard: Shard
    row: int
    """Its number in the shard."""
    number: int
    """Its number in the split."""
    examples: list[Placed]


def find_rows(built: Built, split: str, start: int, ids: set[str] | None, span: str = "") -> Iterator[Found]:
    """From a row on, those with examples that pass. One that lies in several rows comes with the first only."""

    def passes(name: str, layout: str, kind: str) -> bool:
        if layout == CONTEXT and samples and span.lower() != CONTEXT:
            return False
        return (ids is None or name in ids) and span.lower() in ("", layout, kind)

    # A popular file is a snippet in most examples, and would hide its own.
    samples = built.objective.samples
    sizes = {file["path"]: file.get("rows", 0) for file in built.manifest["files"]}
    end = 0
    for shard, *_ in built.shards(split) if ids is None or ids else ():
        first, end = end, end + sizes[shard.name]
        rows: Any = range(max(start - first, 0), end - first)
        if rows and (span or ids is not None):
            pieces = enumerate(_pieces(built, shard))
            rows = (row for row, found in pieces if first + row >= start and any(map(passes, *found)))
        with reading(shard.name):
            for row in rows:
                examples = [
                    placed
                    for placed in examples_at(shard, row, built.columns)
                    if any(passes(piece.document_id, piece.layout, piece.span_kind) for piece in placed.example.pieces)
                    and (placed.rows.start == row or first + row == start)
                ]
                if examples:
                    yield Found(shard, row, first + row, examples)


def _pieces(built: Built, shard: Shard) -> Iterator[list[list[str]]]:
    """Each row's documents, layouts and span kinds. From Parquet, they come without its ids being read."""
    columns, stem = ("document_ids", "layouts", "span_kinds"), shard.name.rpartition(".")[0]
    listed = {file["path"] for file in built.manifest["files"]}
    table = next(filter(listed.__contains__, (f"provenance/{stem}.parquet", f"{stem}.parquet")), "")
    return ([row[name] for name in columns] for row in (built.records_in(table, columns) if table else shard))
