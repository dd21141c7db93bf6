"""Checks every row and every example, one shard at a time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from fimbeam.pipeline.inspection.built import Built, full_name, reading
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.pipeline.verify.counts import Recount
from fimbeam.pipeline.verify.coverage import Coverage, Stretch, covering
from fimbeam.pipeline.verify.findings import SHOWN, Findings
from fimbeam.pipeline.verify.lines import check_lines
from fimbeam.transforms.dataset.manifest import TEST
from fimbeam.transforms.dataset.shard import Row, Shard
from fimbeam.transforms.objectives.base import Malformed
from fimbeam.transforms.row_layout import packer_for


def check_rows(built: Built, coverage: Coverage, findings: Findings) -> None:
    counts, checker = built.manifest["counts"], _Checker(built, coverage, findings)
    for split in counts["splits"]:
        checker.check_split(split)
    if findings.faults:
        return
    _explain_coverage(built, coverage, findings)
    if not findings.faults:
        findings.include(checker.misstatements)
    if not findings.faults:
        checker.recount.compare(counts, findings)


def check_test(test: Built, findings: Findings) -> None:
    """No index has its files, so there is no coverage to check."""
    checker, stated = _Checker(test, None, findings), test.manifest["counts"]["splits"][TEST]
    checker.check_split(TEST)
    findings.include(checker.misstatements)
    if findings.faults:
        return
    checker.recount.compare_splits(test.manifest["counts"], findings)
    findings.compare(
        f"{TEST}/", {"commits": len({file["commit"] for file in test.files()})}, {"commits": stated["commits"]}
    )
    if test.recipe.output.writes_text:
        check_lines(test, findings)


class _Checker:
    def __init__(self, built: Built, coverage: Coverage | None, findings: Findings) -> None:
        self.built = built
        self.coverage = coverage
        self.findings = findings
        self.misstatements = Findings()
        """Columns that do not fit their example. A gap or an overlap causes these too, and explains them better."""
        self.recount = Recount(built.recipe.examples.sequence_length)
        self.vocabulary_size: int = built.manifest["tokenizer"]["size"]
        self._packer = packer_for(built.recipe, built.manifest["tokenizer"]["pad_id"])
        self._files = {file["path"]: file for file in built.manifest["files"]}

    def check_split(self, split: str) -> None:
        objective = self.built.objective
        for shards in self.built.shards(split):
            name = shards[0].name
            with self.findings.reading(name):
                for example, rows in whole_examples(self._rows(shards, split), self.built.columns):
                    findings = self.findings
                    try:
                        restored = objective.restore(example)
                        for ids in restored:
                            self._check_ids(ids)
                        if self.coverage is not None:
                            self.coverage.add(example, split, objective)
                        findings = self.misstatements
                        objective.check_columns(example)
                        self.recount.add_example(example, restored, objective.masked_tokens(example))
                    except (Malformed, IndexError) as error:
                        findings.fault(name, f"an example in row {rows.start} is malformed: {error}")

    def _rows(self, shards: list[Shard], split: str) -> Iterator[tuple[int, Row]]:
        """The sound rows of the first format, as they are compared with those of the others."""
        main, *others = shards
        tokens = 0
        for number, row in enumerate(main):
            tokens += int(row["seq_lengths"].sum())
            self.recount.add_row(split, row)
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
        stem = main.name.rpartition(".")[0]
        for shard in shards:
            self._compare_file(shard.name, len(shard), tokens)
        self._compare_file(f"{stem}.idx", len(main), tokens)
        self._compare_file(f"provenance/{stem}.parquet", len(main), 0)

    def _compare_file(self, name: str, rows: int, tokens: int) -> None:
        if file := self._files.get(name):
            found = {"rows": rows, "tokens": tokens}
            self.findings.compare(name, found, {key: file.get(key, 0) for key in found})

    def _check_row(self, row: Row) -> None:
        packer, lengths = self._packer, row["seq_lengths"]
        tokens = int(lengths.sum())
        if not len(lengths) or lengths.min() < 1 or row["piece_counts"].min(initial=1) < 1:
            raise Malformed("it has no example, or an empty one")
        if tokens > packer.length:
            raise Malformed(f"it has {tokens:,} tokens, and the sequence length is {packer.length:,}")
        if packer.mode == "single" and len(lengths) > 1:
            raise Malformed("it has several examples, and the recipe gives each its own row")
        expected = {
            "token": tokens if packer.pad_id is None else packer.length,
            "example": len(lengths),
            "piece": np.sum(row["piece_counts"]),
            "label": np.sum(row.get("label_lengths", 0)),
        }
        for name, kind, per, padding in packer.columns:
            if len(values := row.get(name, ())) != expected[per]:
                raise Malformed(f"{name} has {len(values):,} values instead of {expected[per]:,}")
            if (found := str(getattr(values, "dtype", "string"))) != kind:
                raise Malformed(f"{name} holds {found} instead of {kind}")
            if per == "token" and np.any(values[tokens:] != (packer.pad_id if name == "input_ids" else padding)):
                raise Malformed(f"the padding of {name} holds other values")
        self._check_ids(row["input_ids"])

    def _check_ids(self, ids: Any) -> None:
        if len(outside := ids[(ids < 0) | (ids >= self.vocabulary_size)]):
            raise Malformed(f"it holds the id {outside[0]}, and ids run from 0 to {self.vocabulary_size - 1}")


def _explain_coverage(built: Built, coverage: Coverage, findings: Findings) -> None:
    """Only a data set that is wrong is read again, for the pieces of the first few documents at fault."""
    objective = built.objective
    if not (wrong := coverage.wrong(objective)):
        return
    if objective.samples:
        findings.fault("index/", f"{len(wrong):,} files do not have the examples that it gives them")
        return
    documents, stretches = built.documents(wrong[:SHOWN]), defaultdict(list)
    for split in built.manifest["counts"]["splits"]:
        for shard, *_ in built.shards(split):
            for example, rows in whole_examples(enumerate(shard), built.columns):
                for name, start, end, chunk, *_ in covering(example, objective):
                    if name in documents:
                        stretches[name].append(Stretch(example.epoch, start, end, chunk, shard.name, rows.start))
    for name, document in documents.items():
        for place, message in islice(coverage.explain(name, stretches[name]), 1):
            findings.fault(place, f"of {full_name(document)}, {message}")
    findings.fault(
        "index/", f"the examples do not cover {len(wrong):,} of the {len(coverage):,} kept files as they must"
    )
