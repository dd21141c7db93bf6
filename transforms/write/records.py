"""Makes each part's records, once all is decided: its rows of the index and of the tables beside it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dataset.records import DOCUMENTS, FINGERPRINTS, INDEX
from fimbeam.transforms.dataset.signals import SIGNALS, signals
from fimbeam.transforms.engine import HASH, Channel, Inputs, Output, Route, Slice, Tally
from fimbeam.transforms.staging.part import PARTS, Decisions, Part, Sampled, count_rejects, reject_table

RECORDS = Channel("records", Slice)
_WITH_COMMITS = {"index", "documents"}


@dataclass(frozen=True)
class MakeRecords:
    routes: dict[str, Route]
    """By the data set's folders."""
    sampled: bool = False
    """Whether the index says how much of each file was used."""
    takes, gives, activity = (PARTS,), (RECORDS,), "write"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for part in inputs[PARTS]:
            for folder, table in self._records(part, output.tally).items():
                names = table.select(["id"] if "id" in table.column_names else ["repo", "path"]).to_pydict().values()
                hashes = pa.array(map(hash64, *names), pa.uint64())
                output.scatter(RECORDS, self.routes[folder], table.append_column(HASH, hashes))

    def _records(self, part: Part, tally: Tally) -> dict[str, pa.Table]:
        decisions = part.decisions()
        files = part.table() if "documents" in self.routes else part.keys.table()
        kept, dropped = _kept(part, files, decisions), part.dropped(decisions)
        _count(kept, decisions, tally)
        count_rejects(dropped, tally)
        records = {
            "index": kept.select([*INDEX, "columns"]),
            "rejected": pa.concat_tables([part.rejects.table(), reject_table(dropped)]),
            "skipped": reject_table(decisions.skipped),
            "scrubbed": part.replacements.table(),
        }
        if self.sampled:
            names = ["examples"] if part.drafts else Sampled._fields
            records["index"] = _with_samples(records["index"], decisions, names)
        if "documents" in self.routes:
            records["documents"] = _with_signals(kept).select([*DOCUMENTS, "columns"])
        if part.drafts:
            commits = part.drafts.table()["commit"].take(pa.array(decisions.kept, pa.int64()))
            records |= {it: records[it].append_column("commit", commits) for it in records.keys() & _WITH_COMMITS}
        return records


def _kept(part: Part, files: pa.Table, decisions: Decisions) -> pa.Table:
    """All that is known of each kept document."""
    fingerprints = part.fingerprints.table() if part.fingerprints else None
    files = files.drop_columns("split").append_column("split", pa.array(decisions.splits, pa.string()))
    files = files.append_column("copies", pa.array(decisions.copies, pa.int32()))
    for field in FINGERPRINTS:
        column = pa.nulls(len(files), field.type) if fingerprints is None else fingerprints[field.name]
        files = files.append_column(field.name, column)
    rows = decisions.kept
    tokens = pa.array([decisions.tokens.get(row, 0) for row in rows], pa.int64())
    return files.take(pa.array(rows, pa.int64())).append_column("tokens", tokens)


def _with_samples(index: pa.Table, decisions: Decisions, names: Sequence[str]) -> pa.Table:
    samples = [decisions.sampled.get(row, Sampled()) for row in decisions.kept]
    for name in names:
        index = index.append_column(name, pa.array([getattr(sample, name) for sample in samples], pa.int64()))
    return index


def _with_signals(documents: pa.Table) -> pa.Table:
    measured = list(map(signals, documents["text"].to_pylist()))
    for name in SIGNALS:
        documents = documents.append_column(name, pa.array([values[name] for values in measured], pa.float64()))
    return documents


def _count(kept: pa.Table, decisions: Decisions, tally: Tally) -> None:
    columns = kept.select(["language", "split", "size", "tokens"]).to_pydict().values()
    alike = defaultdict(list)
    for language, split, size, tokens in zip(*columns, strict=True):
        alike[language, split].append((size, tokens))
    for (language, split), files in alike.items():
        size, tokens = map(sum, zip(*files, strict=True))
        for group in (("splits", split), ("languages", language)):
            tally.count(*group, "files", amount=len(files))
            tally.count(*group, "bytes", amount=size)
        tally.count("languages", language, "tokens", amount=tokens)
    tally.count("unparsed", amount=kept["parsed"].to_pylist().count(False))
    for drop in decisions.drops.values():
        tally.count("funnel", drop.step)
    for reject in decisions.skipped:
        tally.count("skipped", reject.reason)
