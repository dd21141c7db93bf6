"""Exact copies meet, first within their part and then across parts, and the best of each text goes on."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.earlier import read_index
from fimbeam.transforms.dedup.fingerprint import SCHEMA
from fimbeam.transforms.dedup.near import band_table
from fimbeam.transforms.dedup.routes import Routes, by_text
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine.route import destination
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output

_RANK = [("earlier", "descending"), ("stars", "descending")] + [
    (name, "ascending") for name in ("repo", "path", "variant", "input", "part", "row")
]
_COPIES = pa.schema([*SCHEMA, ("earlier", pa.bool_()), ("origin", pa.uint64())])


@dataclass(frozen=True)
class SpreadTexts:
    """Sends on one copy of each text in a part, so that a text's bucket grows with the parts, not with its copies."""

    routes: Routes

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("dedup"):
            tables = []
            for piece in slices:
                if piece.stream == "earlier":
                    for index in read_index(piece):
                        output.scatter(self.routes.texts, "copies", _best_copies(index, earlier=True))
                else:
                    origin = hash64(piece.part)
                    tables.append(_best_copies(piece.table(), earlier=False, origin=origin))
                    output.forward(piece, self.routes.origins.key_of(origin))
            if tables:
                output.scatter(self.routes.texts, "copies", pa.concat_tables(tables))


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

    routes: Routes
    settings: DedupSettings

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("dedup"):
            copies, best = _ranked(gather(slices, "copies"))
            joined = pc.binary_join_element_wise(copies["repo"], copies["path"], "/")
            copies = copies.append_column("name", pc.if_else(pc.equal(copies["repo"], ""), copies["path"], joined))
            if self.settings.near:
                survivors = copies.take(np.unique(best))
                output.scatter(self.routes.bands, "bands", band_table(survivors, self.settings.threshold))

            # Each part hears of its texts' survivors, once the near matches are known.
            claims = copies.select(["text_hash", "name", "earlier", "part", "row"]).take(best)
            repeated = pc.or_(copies["repeated"], pa.array(np.bincount(best)[best] > 1))
            claims = claims.append_column("repeated", repeated).append_column("origin", copies["origin"])
            _, bucket = destination(slices[0].key)
            output.put(self.routes.verdicts.key(bucket), "claims", claims.filter(pc.invert(copies["earlier"])))
