"""Rounds in which a text with no better-ranked match is kept, and the matches of a kept text go.

A text has a row, with its sketch, in each of its bands, and is compared with the better-ranked texts there. A band that
finds a match sends a note to all the text's bands: it is gone if the match is kept, and otherwise it waits. Every band
thus draws the same conclusion in the next round, with no step between: a text without a note is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fimbeam.transforms.dedup.minhash import BANDS, BATCH, Sketches, band_keys, similarity, unpack
from fimbeam.transforms.dedup.routes import BAND_ROWS, GONE, MATCHES, WAITING, by_text
from fimbeam.transforms.engine import HASH, Channel, Inputs, Output, Route, Slice

ROUNDS = 6
LEADERS = 32
"""A text is compared with at most so many kept and so many undecided ones in a band, which keeps the work linear."""

Rows = NDArray[np.intp]
Tables = dict[Channel[Slice], pa.Table]

_ORDER = [
    (HASH, "ascending"),
    ("kept", "descending"),
    ("earlier", "descending"),
    ("stars", "descending"),
    ("text_hash", "ascending"),
]


def band_table(texts: pa.Table, threshold: float) -> pa.Table:
    """A row for each band of each text that has a sketch. Texts of earlier data sets are kept from the start."""
    texts = texts.select(["text_hash", "minhash", "name", "stars", "earlier"]).filter(pc.is_valid(texts["minhash"]))
    return _to_bands(texts.append_column("kept", texts["earlier"]), unpack(texts["minhash"]), threshold)


def _to_bands(table: pa.Table, sketches: Sketches, threshold: float) -> pa.Table:
    keys = band_keys(sketches, threshold).ravel()
    return table.take(np.arange(len(keys)) // BANDS).append_column(HASH, pa.array(keys))


@dataclass(frozen=True)
class MatchBands:
    """Some rounds, for one bucket of bands. Between two rounds, the notes of all buckets must meet."""

    route: Route
    threshold: float
    rounds: range
    takes, gives, activity = (BAND_ROWS, GONE, WAITING), (MATCHES, BAND_ROWS, GONE, WAITING), "dedup"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        tables = {channel: inputs.table(channel) for channel in self.takes if inputs[channel]}
        for number in self.rounds:
            tables = dict(self._round(tables, number)) if BAND_ROWS in tables else {}
            if MATCHES in tables:
                output.scatter(MATCHES, self.route, tables.pop(MATCHES))
        for channel, table in tables.items():
            output.scatter(channel, self.route, table, hops=0 if channel == BAND_ROWS else None)

    def _round(self, tables: Tables, number: int) -> Iterator[tuple[Channel[Slice], pa.Table]]:
        rows = _in_groups(_apply_notes(tables) if number else tables[BAND_ROWS])
        if not rows.num_rows:
            return
        keys, kept, sketches = rows[HASH].to_numpy(), rows["kept"].to_numpy(), unpack(rows["minhash"])
        undecided = np.flatnonzero(~kept)
        gone, keepers, scores = self._match(keys, sketches, undecided, np.flatnonzero(kept))
        matches = rows.select(["name", "earlier"]).take(keepers).append_column("similarity", pa.array(scores))
        yield MATCHES, by_text(matches.append_column("text_hash", rows["text_hash"].take(gone)))
        if number == ROUNDS - 1:
            return

        undecided = np.setdiff1d(undecided, gone, assume_unique=True)
        waiting, _, _ = self._match(keys, sketches, undecided, undecided)
        for channel, noted in ((GONE, gone), (WAITING, waiting)):
            texts = rows["text_hash"].take(noted)
            noted = noted[np.unique(pc.index_in(texts, texts).to_numpy())]
            yield channel, _to_bands(rows.select(["text_hash"]).take(noted), sketches[noted], self.threshold)
        # A group in which no text waits has nothing more to decide.
        yield BAND_ROWS, rows.filter(np.isin(keys, keys[waiting]))

    def _match(
        self, keys: NDArray[np.uint64], sketches: Sketches, rows: Rows, leaders: Rows
    ) -> tuple[Rows, Rows, NDArray[np.float64]]:
        """Those rows that match a leader before them in their group, each with its first match and the similarity."""
        firsts = np.searchsorted(keys[leaders], keys[rows])
        choices = np.searchsorted(leaders, rows) - firsts
        scores = np.zeros(len(rows))
        found = np.zeros(len(rows), np.intp)
        searching = np.arange(len(rows))
        for place in range(LEADERS):
            searching = searching[(scores[searching] < self.threshold) & (choices[searching] > place)]
            found[searching] = leaders[firsts[searching] + place]
            for start in range(0, len(searching), BATCH):
                batch = searching[start : start + BATCH]
                scores[batch] = similarity(sketches[rows[batch]], sketches[found[batch]])
        matched = scores >= self.threshold
        return rows[matched], found[matched], scores[matched]


def _apply_notes(tables: Tables) -> pa.Table:
    rows = tables[BAND_ROWS]

    def noted(channel: Channel[Slice]) -> pa.ChunkedArray:
        return pc.is_in(rows["text_hash"], tables.get(channel, rows[:0])["text_hash"])

    rows = rows.set_column(rows.column_names.index("kept"), "kept", pc.invert(noted(WAITING)))
    return rows.filter(pc.invert(noted(GONE)))


def _in_groups(rows: pa.Table) -> pa.Table:
    """The rows that share their band with another, group by group: kept texts first, and then by rank."""
    _, groups, sizes = np.unique(rows[HASH].to_numpy(), return_inverse=True, return_counts=True)
    return rows.filter(sizes[groups] > 1).sort_by(_ORDER)
