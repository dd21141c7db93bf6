"""Each text gets a verdict, and each part turns the verdicts into a list of its rows to drop."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.routes import Routes
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output

_BEST_MATCH = [("earlier", "descending"), ("similarity", "descending"), ("name", "ascending")]


def kept_file(detail: str) -> str:
    """The file that a drop's detail names: `same as repo/path`, or `87% like repo/path`."""
    return detail.split(" ", 2)[2]


@dataclass(frozen=True)
class JudgeTexts:
    """A near match removes every copy of a text. Otherwise all copies go but the survivor, at `part` and `row`."""

    routes: Routes

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("dedup"):
            claims, matches = gather(slices, "claims"), gather(slices, "matches")
            assert claims is not None
            verdicts = []
            if matches is not None:
                matches = matches.sort_by(_BEST_MATCH)
                found = pc.index_in(claims["text_hash"], matches["text_hash"])
                removed, matches = claims.filter(pc.is_valid(found)), matches.take(found.drop_null())
                percent = pc.floor(pc.multiply(matches["similarity"], 100)).cast(pa.string())
                detail = pc.binary_join_element_wise(percent, matches["name"], "% like ")
                verdicts.append(_verdicts(removed, matches["earlier"], "near_duplicate", detail, spared=False))
                claims = claims.filter(pc.is_null(found))
            claims = claims.filter(claims["repeated"])
            detail = pc.binary_join_element_wise("same as", claims["name"], " ")
            verdicts.append(_verdicts(claims, claims["earlier"], "duplicate", detail, spared=True))
            output.scatter(self.routes.origins, "verdicts", pa.concat_tables(verdicts))


def _verdicts(claims: pa.Table, earlier: pa.Array, reason: str, detail: pa.Array, spared: bool) -> pa.Table:
    columns = {
        HASH: claims["origin"],
        "text_hash": claims["text_hash"],
        "reason": pc.if_else(earlier, "in_earlier_data_set", reason),
        "detail": detail,
        "part": claims["part"],
        "row": claims["row"] if spared else pa.nulls(claims.num_rows, pa.int32()),
    }
    return pa.table(columns)


@dataclass(frozen=True)
class ListDrops:
    parts: Route

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("dedup"):
            verdicts = gather(slices, "verdicts")
            if verdicts is not None:
                drops = [_drops(piece, verdicts) for piece in slices if piece.stream == "fingerprints"]
                output.scatter(self.parts, "drops", pa.concat_tables(drops))


def _drops(piece: Slice, verdicts: pa.Table) -> pa.Table:
    origin = pa.scalar(hash64(piece.part), pa.uint64())
    verdicts = verdicts.filter(pc.equal(verdicts[HASH], origin))
    documents = piece.table()
    found = pc.index_in(documents["text_hash"], verdicts["text_hash"])
    rows, verdicts = documents["row"].filter(pc.is_valid(found)), verdicts.take(found.drop_null())
    spared = pc.and_(pc.equal(verdicts["part"], piece.part), pc.equal(verdicts["row"], rows)).fill_null(False)
    columns = {
        HASH: verdicts[HASH],
        "part": pa.repeat(piece.part, len(rows)),
        "row": rows,
        "reason": verdicts["reason"],
        "detail": verdicts["detail"],
    }
    return pa.table(columns).filter(pc.invert(spared))
