"""Checks every row and every example, one shard at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from fimbeam.pipeline.inspection.built import Built, full_name, reading
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.pipeline.verify.coverage import Coverage, Stretch, covering
from fimbeam.pipeline.verify.findings import SHOWN, Findings
from fimbeam.transforms.dataset.manifest import NAME
from fimbeam.transforms.dataset.shard import Row, Shard
from fimbeam.transforms.objectives.base import Malformed


def check_rows(built: Built, coverage: Coverage, findings: Findings) -> None:
    checker = _Checker(built, coverage, findings)
    with findings.reading("tokenizer/"):
        findings.compare("tokenizer/", {"ids": built.objective.tokenizer.size}, {"ids": checker.vocabulary_size})
    if "tokenizer/" in findings.faults:
        return
    counts = built.manifest["counts"]
    found = {split: checker.check_split(split) for split in counts["splits"]}
    if findings.faults:
        return
    _explain_coverage(built, coverage, findings)
    for split, stated in counts["splits"].items():
        findings.compare(f"{split}/", found[split], {key: stated.get(key, 0) for key in ("rows", "examples", "tokens")})
    findings.compare(NAME, checker.layouts, counts["layouts"], "{} layouts")
    findings.compare(NAME, checker.spans, counts["spans"], "{} spans")


class _Checker:
    def __init__(self, built: Built, coverage: Coverage, findings: Findings) -> None:
        self.built = built
        self.coverage = coverage
        self.findings = findings
        self.vocabulary_size: int = built.manifest["tokenizer"]["size"]
        self.layouts: Counter[str] = Counter()
        self.spans: Counter[str] = Counter()
        self._files = {file["path"]: file for file in built.manifest["files"]}

    def check_split(self, split: str) -> Counter[str]:
        found: Counter[str] = Counter()
        objective = self.built.objective
        for shards in self.built.shards(split):
            with self.findings.reading(shards[0].name):
                for example, rows in whole_examples(self._rows(shards, found), self.built.columns):
                    self.layouts.update(piece.layout for piece in example.pieces)
                    self.spans.update(piece.span_kind for piece in example.pieces if piece.span_kind)
                    try:
                        for ids in objective.restore(example):
                            self._check_ids(ids)
                        self.coverage.add(example, split, objective)
                    except (Malformed, IndexError) as error:
                        self.findings.fault(shards[0].name, f"an example in row {rows.start} is malformed: {error}")
        return found

    def _rows(self, shards: list[Shard], totals: Counter[str]) -> Iterator[tuple[int, Row]]:
        """The sound rows of the first format, as they are compared with those of the others."""
        main, *others = shards
        found: Counter[str] = Counter()
        for number, row in enumerate(main):
            found.update(rows=1, tokens=int(row["seq_lengths"].sum()))
            totals["examples"] += len(row["seq_lengths"])
            for other in others:
                with reading(other.name):
                    twin = other.row(number)
                if name := next((name for name in row if not np.array_equal(row[name], twin.get(name, ()))), ""):
                    self.findings.fault(other.name, f"{name} of row {number} differs from that in {main.name}")
            try:
                self._check_row(row)
            except Malformed as error:
                self.findings.fault(main.name, f"row {number} is malformed: {error}")
            else:
                yield number, row
        for shard in shards:
            stated = {key: self._files[shard.name].get(key, 0) for key in ("rows", "tokens")}
            self.findings.compare(shard.name, {"rows": len(shard), "tokens": found["tokens"]}, stated)
        totals.update(found)

    def _check_row(self, row: Row) -> None:
        manifest, recipe = self.built.manifest, self.built.recipe
        ids, lengths, limit = row["input_ids"], row["seq_lengths"], recipe.examples.sequence_length
        tokens = int(lengths.sum())
        if not len(lengths) or lengths.min() < 1 or row["piece_counts"].min(initial=1) < 1:
            raise Malformed("it has no example, or an empty one")
        if tokens > limit:
            raise Malformed(f"it has {tokens:,} tokens, and the sequence length is {limit:,}")
        expected = {
            "token": limit if recipe.pack.pad else tokens,
            "example": len(lengths),
            "piece": np.sum(row["piece_counts"]),
            "label": np.sum(row.get("label_lengths", 0)),
        }
        for name, column in manifest["rows"]["columns"].items():
            if (count := len(row.get(name, ()))) != expected[column["per"]]:
                raise Malformed(f"{name} has {count:,} values instead of {expected[column['per']]:,}")
        self._check_ids(ids)
        if (ids[tokens:] != manifest["tokenizer"]["pad_id"]).any():
            raise Malformed("its padding holds other ids than the pad token")

    def _check_ids(self, ids: Any) -> None:
        if len(outside := ids[(ids < 0) | (ids >= self.vocabulary_size)]):
            raise Malformed(f"it holds the id {outside[0]}, and ids run from 0 to {self.vocabulary_size - 1}")


def _explain_coverage(built: Built, coverage: Coverage, findings: Findings) -> None:
    """Only a data set that is wrong is read again, for the pieces of the first few documents at fault."""
    objective = built.objective
    if not (wrong := coverage.wrong(objective)):
        return
    documents, stretches = built.documents(wrong[:SHOWN]), defaultdict(list)
    for split in built.manifest["counts"]["splits"]:
        for shard, *_ in built.shards(split):
            for example, rows in whole_examples(enumerate(shard), built.columns):
                for name, start, end, *_ in covering(example, objective):
                    if name in documents:
                        stretches[name].append(Stretch(example.epoch, start, end, shard.name, rows.start))
    for name, document in documents.items():
        for place, message in islice(coverage.explain(name, stretches[name]), 1):
            findings.fault(place, f"of {full_name(document)}, {message}")
    findings.fault(
        "index/", f"the examples do not cover {len(wrong):,} of the {len(coverage):,} kept files as they must"
    )
