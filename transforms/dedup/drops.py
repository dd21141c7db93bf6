"""Each text gets a verdict, and each part drops the rows that the verdicts name."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dedup.routes import BAND_ROWS, CLAIMS, GONE, MATCHES, VERDICTS, WAITING
from fimbeam.transforms.engine import HASH, Inputs, Output, Route
from fimbeam.transforms.staging.part import PARTS, Drop, Part

_BEST_MATCH = [("earlier", "descending"), ("similarity", "descending"), ("name", "ascending")]


@dataclass(frozen=True)
class JudgeTexts:
    """A near match removes every copy of a text. Otherwise all copies go but the survivor, at `part` and `row`."""

    parts: Route
    takes, gives, activity = (CLAIMS, MATCHES, BAND_ROWS, GONE, WAITING), (VERDICTS,), "dedup"
    """The bands' channels end here. The last round leaves them empty."""

    def __call__(self, inputs: Inputs, output: Output) -> None:
        claims, verdicts = inputs.table(CLAIMS), []
        if inputs[MATCHES]:
            matches = inputs.table(MATCHES).sort_by(_BEST_MATCH)
            found = pc.index_in(claims["text_hash"], matches["text_hash"])
            removed, matches = claims.filter(pc.is_valid(found)), matches.take(found.drop_null())
            percent = pc.floor(pc.multiply(matches["similarity"], 100)).cast(pa.string())
            detail = pc.binary_join_element_wise(percent, matches["name"], "% like ")
            verdicts.append(_verdicts(removed, matches["earlier"], "near_duplicate", detail, spared=False))
            claims = claims.filter(pc.is_null(found))
        claims = claims.filter(claims["repeated"])
        detail = pc.binary_join_element_wise("same as", claims["name"], " ")
        verdicts.append(_verdicts(claims, claims["earlier"], "duplicate", detail, spared=True))
        output.scatter(VERDICTS, self.parts, pa.concat_tables(verdicts))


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
class DropDuplicates:
    takes, gives, activity = (PARTS, VERDICTS), (PARTS,), "dedup"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        verdicts = inputs.table(VERDICTS) if inputs[VERDICTS] else None
        for part in inputs[PARTS]:
            decisions = part.decisions()
            if verdicts is not None:
                decisions.drops |= _drops(part, verdicts)
            output.send(PARTS, inputs.key, part.with_decisions(decisions, output))


def _drops(part: Part, verdicts: pa.Table) -> dict[int, Drop]:
    assert part.fingerprints
    own = verdicts.filter(pc.equal(verdicts[HASH], pa.scalar(hash64(part.name), pa.uint64())))
    by_text = {verdict["text_hash"]: verdict for verdict in own.to_pylist()}
    texts, splits = part.fingerprints.table()["text_hash"].to_pylist(), part.keys.table()["split"].to_pylist()
    drops = {}
    for row, verdict in enumerate(map(by_text.get, texts)):
        if not verdict or (verdict["part"], verdict["row"]) == (part.name, row):
            continue
        # What an earlier run curated is final, unless this one is told to leave out another data set.
        if not splits[row] or verdict["reason"] == "in_earlier_data_set":
            drops[row] = Drop("dedup", verdict["reason"], verdict["detail"])
    return drops
