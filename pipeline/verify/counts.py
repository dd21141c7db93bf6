"""Counts the rows and examples again, to compare them with the manifest."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fimbeam.pipeline.verify.findings import Findings
from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.manifest import NAME, Counts
from fimbeam.transforms.dataset.shard import Row
from fimbeam.transforms.write.shards import BINS


class Recount:
    def __init__(self, sequence_length: int) -> None:
        self._length = sequence_length
        self._splits: dict[str, Counter[str]] = defaultdict(Counter)
        self._layouts: Counter[str] = Counter()
        self._spans: Counter[str] = Counter()
        self._bins: Counter[str] = Counter()
        self._masking: Counter[str] = Counter()

    def add_row(self, split: str, row: Row) -> None:
        lengths = row["seq_lengths"].tolist()
        self._splits[split].update(rows=1, examples=len(lengths), tokens=sum(lengths))
        for name, values in (("examples", lengths), ("rows", [sum(lengths)])):
            self._bins.update(f"{name} in bin {(length - 1) * BINS // self._length}" for length in values)

    def add_example(self, example: Example, restored: Sequence[Ids], masked: int | None) -> None:
        self._layouts.update(piece.layout for piece in example.pieces)
        self._spans.update(piece.span_kind for piece in example.pieces if piece.span_kind)
        if masked is not None:
            kind = example.pieces[0].span_kind
            self._masking.update({f"masked of {kind}": masked, f"tokens of {kind}": sum(map(len, restored))})

    def compare_splits(self, counts: Counts, findings: Findings) -> None:
        for split, stated in counts["splits"].items():
            totals = {key: stated.get(key, 0) for key in ("rows", "examples", "tokens")}
            findings.compare(f"{split}/", self._splits[split], totals)

    def compare(self, counts: Counts, findings: Findings) -> None:
        self.compare_splits(counts, findings)
        findings.compare(NAME, self._layouts, counts["layouts"], "{} layouts")
        findings.compare(NAME, self._spans, counts["spans"], "{} spans")
        histograms = counts["histograms"].items()
        bins = {f"{name} in bin {at}": count for name, values in histograms for at, count in enumerate(values)}
        findings.compare(NAME, self._bins, bins)
        masking = {f"{key} of {kind}": count for kind, own in counts["masking"].items() for key, count in own.items()}
        findings.compare(NAME, self._masking, masking)
        rows = {"tokens": sum(split["tokens"] for split in self._splits.values())}
        indexed = sum(tokens for it in counts["languages"].values() if isinstance(tokens := it.get("tokens"), int))
        findings.compare(NAME, rows, {"tokens": indexed}, "{} of all languages")
