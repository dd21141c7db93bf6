"""The tables beside the rows: the index, the rejects and the curated documents."""

from collections.abc import Mapping

import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.fingerprint import INDEX_COLUMNS, SCHEMA
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.filter.rules.signals import SIGNALS, signals


def index_table(part: Mapping[str, pa.Table], tokens: Mapping[int, int]) -> pa.Table:
    """A row for each document of the part that has a count of tokens."""
    rows = pa.array(tokens, pa.int64())
    keys, verdicts = part["keys"].take(rows), part["verdicts"].take(rows)
    columns = {name: keys[name] for name in ("id", "repo", "path", "language")}
    columns |= {"split": verdicts["split"], "size": keys["size"], "copies": verdicts["copies"]}
    columns["tokens"] = pa.array(tokens.values(), pa.int64())
    for name in INDEX_COLUMNS:
        if "fingerprints" in part:
            columns[name] = part["fingerprints"][name].take(rows)
        else:
            columns[name] = pa.nulls(len(rows), SCHEMA.field(name).type)
    return pa.table(columns)


def documents_table(part: Mapping[str, pa.Table], kept: Mapping[int, int]) -> pa.Table:
    rows = pa.array(kept, pa.int64())
    columns = {
        name: part[stream][name].take(rows) for stream in ("keys", "texts") for name in part[stream].column_names
    }
    columns["split"] = part["verdicts"]["split"].take(rows)
    measured = list(map(signals, columns["text"].to_pylist()))
    columns |= {name: pa.array([values[name] for values in measured], pa.float64()) for name in SIGNALS}
    return pa.table(columns).drop_columns("input")


def count_index(index: pa.Table, tally: Tally) -> None:
    columns = index.select(["language", "split", "size", "tokens"]).to_pydict().values()
    for language, split, size, tokens in zip(*columns, strict=True):
        for prefix in (f"splits/{split}", f"languages/{language}"):
            tally.count(f"{prefix}/files")
            tally.count(f"{prefix}/bytes", size)
        tally.count(f"languages/{language}/tokens", tokens)


def send_records(route: Route, records: pa.Table, output: Output) -> None:
    names = records.select(["id"] if "id" in records.column_names else ["repo", "path"]).to_pydict().values()
    output.scatter(route, route.name, records.append_column(HASH, pa.array(map(hash64, *names), pa.uint64())))
