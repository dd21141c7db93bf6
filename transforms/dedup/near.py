"""Rounds in which a text with no better-ranked match is kept, and the matches of a kept text go.

A text has a row, with its sketch, in each of its bands, and is compared with the better-ranked texts there. A band that
finds a match sends a note to all the text's bands: it is gone if the match is kept, and otherwise it waits. Every band
thus draws the same conclusion in the next round, with no step between: a text without a note is kept.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fimbeam.transforms.dedup.minhash import BANDS, BATCH, Sketches, band_keys, similarity, unpack
from fimbeam.transforms.dedup.routes import BAND_ROWS, GONE, MATCHES, WAITING, by_text
from fimbeam.transforms.engine.channel import Channel
from fimbeam.transforms.engine.files import Slice
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.stage import Inputs, Output

ROUNDS = 6
LEADERS = 32
"""A text is compared with at most so many kept and so many undecided ones in a band, which keeps the work linear."""

Rows = NDArray[np.intp]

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
    """One round, for one bucket of bands."""

    route: Route
    threshold: float
    round: int
    takes, gives, activity = (BAND_ROWS, GONE, WAITING), (MATCHES, BAND_ROWS, GONE, WAITING), "dedup"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        if not inputs[BAND_ROWS]:
            return
        rows = inputs.table(BAND_ROWS)
        rows = _in_groups(_apply_notes(rows, inputs) if self.round else rows)
        if not rows.num_rows:
            return
        keys, kept, sketches = rows[HASH].to_numpy(), rows["kept"].to_numpy(), unpack(rows["minhash"])
        undecided = np.flatnonzero(~kept)
        gone, keepers, scores = self._match(keys, sketches, undecided, np.flatnonzero(kept))
        matches = rows.select(["name", "earlier"]).take(keepers).append_column("similarity", pa.array(scores))
        matches = matches.append_column("text_hash", rows["text_hash"].take(gone))
        output.scatter(MATCHES, self.route, by_text(matches))
        if self.round == ROUNDS - 1:
            return

        undecided = np.setdiff1d(undecided, gone, assume_unique=True)
        waiting, _, _ = self._match(keys, sketches, undecided, undecided)
        for channel, noted in ((GONE, gone), (WAITING, waiting)):
            texts = rows["text_hash"].take(noted)
            noted = noted[np.unique(pc.index_in(texts, texts).to_numpy())]
            notes = _to_bands(rows.select(["text_hash"]).take(noted), sketches[noted], self.threshold)
            output.scatter(channel, self.route, notes)
        # A group in which no text waits has nothing more to decide.
        if len(waiting):
            output.send(BAND_ROWS, inputs.key, output.store(rows.filter(np.isin(keys, keys[waiting]))))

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


def _apply_notes(rows: pa.Table, inputs: Inputs) -> pa.Table:
    def noted(channel: Channel[Slice]) -> pa.ChunkedArray:
        notes = inputs.table(channel) if inputs[channel] else rows[:0]
        return pc.is_in(rows["text_hash"], notes["text_hash"])

    rows = rows.set_column(rows.column_names.index("kept"), "kept", pc.invert(noted(WAITING)))
    return rows.filter(pc.invert(noted(GONE)))


def _in_groups(rows: pa.Table) -> pa.Table:
    """The rows that share their band with another, group by group: kept texts first, and then by rank."""
    _, groups, sizes = np.unique(rows[HASH].to_numpy(), return_inverse=True, return_counts=True)
    return rows.filter(sizes[groups] > 1).sort_by(_ORDER)
