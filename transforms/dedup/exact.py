"""Exact copies meet, first within their part and then across parts, and the best of each text goes on."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.earlier import EARLIER, read_index
from fimbeam.transforms.dedup.fingerprint import SCHEMA
from fimbeam.transforms.dedup.near import band_table
from fimbeam.transforms.dedup.routes import BAND_ROWS, CLAIMS, COPIES, by_text
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine import Inputs, Output, Route
from fimbeam.transforms.staging.part import PARTS, Part

_RANK = [("earlier", "descending"), ("stars", "descending")] + [
    (name, "ascending") for name in ("repo", "path", "variant", "input", "part", "row")
]
_KEYS = {"repo": pa.string(), "path": pa.string(), "stars": pa.int64(), "input": pa.int32()}
_PLACE = {"part": pa.string(), "row": pa.int32(), "earlier": pa.bool_(), "origin": pa.uint64()}
_COPIES = pa.schema([*SCHEMA, *_KEYS.items(), *_PLACE.items()])


@dataclass(frozen=True)
class SpreadTexts:
    """Sends on one copy of each text in a part, so that a text's bucket grows with the parts, not with its copies."""

    route: Route
    takes, gives, activity = (PARTS, EARLIER), (COPIES,), "dedup"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        for file in inputs[EARLIER]:
            for index in read_index(file):
                output.scatter(COPIES, self.route, _best_copies(index, earlier=True))
        if inputs[PARTS]:
            output.scatter(COPIES, self.route, pa.concat_tables(map(_copies_in, inputs[PARTS])))


def _copies_in(part: Part) -> pa.Table:
    assert part.fingerprints
    table, keys = part.fingerprints.table(), part.keys.table()
    for name in _KEYS:
        table = table.append_column(name, keys[name])
    table = table.append_column("row", pa.array(np.arange(len(table))))
    return _best_copies(table, part=part.name, earlier=False, origin=hash64(part.name))


def _best_copies(table: pa.Table, **constants: object) -> pa.Table:
    """The best copy of each text. `repeated` says whether it had others."""
    for field in _COPIES:
        if field.name not in table.column_names:
            value = pa.scalar(constants.get(field.name), field.type)
            table = table.append_column(field.name, pa.repeat(value, table.num_rows))
    table, best = _ranked(table.select(_COPIES.names).cast(_COPIES))
    rows, counts = np.unique(best, return_counts=True)
    return by_text(table.take(rows).append_column("repeated", pa.array(counts > 1)))


def _ranked(table: pa.Table) -> tuple[pa.Table, NDArray[np.int32]]:
    """The rows from best to worst, and for each the row of its text's best copy."""
    table = table.sort_by(_RANK)
    return table, pc.index_in(table["text_hash"], table["text_hash"]).to_numpy()


@dataclass(frozen=True)
class MatchTexts:
    """Chooses the survivor of each text, and sends it to its bands."""

    route: Route
    settings: DedupSettings
    takes, gives, activity = (COPIES,), (CLAIMS, BAND_ROWS), "dedup"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        copies, best = _ranked(inputs.table(COPIES))
        joined = pc.binary_join_element_wise(copies["repo"], copies["path"], "/")
        copies = copies.append_column("name", pc.if_else(pc.equal(copies["repo"], ""), copies["path"], joined))
        if self.settings.near:
            survivors = copies.take(np.unique(best))
            output.scatter(BAND_ROWS, self.route, band_table(survivors, self.settings.threshold))

        # Each part hears of its texts' survivors, once the near matches are known.
        claims = copies.select(["text_hash", "name", "earlier", "part", "row"]).take(best)
        repeated = pc.or_(copies["repeated"], pa.array(np.bincount(best)[best] > 1))
        claims = claims.append_column("repeated", repeated).append_column("origin", copies["origin"])
        output.send(CLAIMS, inputs.key, output.store(claims.filter(pc.invert(copies["earlier"]))))
