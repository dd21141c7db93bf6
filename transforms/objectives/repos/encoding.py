"""The tasks that bring each group's texts together, and make its examples and its files' records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.dedup.fingerprint import INDEX_COLUMNS
from fimbeam.transforms.engine.parts import KEYS, TEXTS, by_part, documents_of, reject_table
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.objectives.encode import Encode, Fates
from fimbeam.transforms.objectives.examples import ExampleSender
from fimbeam.transforms.objectives.repos.groups import Member, group_examples
from fimbeam.transforms.objectives.repos.objective import RepoFim
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer
from fimbeam.transforms.write.records import index_table

_HELD_BYTES = 32 * MIB
"""A part's files may each be context in many groups."""


@dataclass(frozen=True)
class SendToGroups(Encode):
    """Records a part's unused files, and sends the others, with all that their records need, to their groups."""

    groups: Route

    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("shuffle"):
            places = gather(slices, "places")
            for name, streams in by_part(slices).items():
                part = {stream: piece.table() for stream, piece in streams.items()}
                self.record(part, Fates(rejects=list(_dropped(part))), output)
                if places is not None:
                    self._send(part, places.filter(pc.field("part") == name), output)

    def _send(self, part: Mapping[str, pa.Table], places: pa.Table, output: Output) -> None:
        index = index_table(part, dict.fromkeys(range(len(part["keys"])), 0))
        files = _columns(part["keys"]) | _columns(part["texts"]) | _columns(index.drop_columns("tokens"))
        places = places.sort_by("group")
        batches = np.cumsum(files["size"].take(places["row"]).to_numpy()) // _HELD_BYTES
        for batch in np.unique(batches):
            sent = places.filter(batches == batch)
            columns = {name: column.take(sent["row"]) for name, column in files.items()}
            columns |= _columns(sent.select(["group", "place", "context"]))
            columns[HASH] = pa.array(map(hash64, sent["group"].to_pylist()), pa.uint64())
            output.scatter(self.groups, "members", pa.table(columns))


@dataclass(frozen=True)
class EncodeGroups(Encode):
    def __call__(self, slices: list[Slice], output: Output) -> None:
        with output.tally.timing("stage"):
            files = gather(slices, "members")
            assert files is not None
            files = files.sort_by([("group", "ascending"), ("place", "ascending")])
        with output.tally.timing("encode"):
            fates = self._encode_groups(files, output)
        with output.tally.timing("write"):
            streams = {"keys": KEYS.names, "texts": TEXTS.names, "verdicts": ["split", "copies"]}
            part = {name: files.select(columns) for name, columns in streams.items()}
            part |= {"fingerprints": files.select(INDEX_COLUMNS), "rejects": reject_table([])}
            self.record(part, fates, output)

    def _encode_groups(self, files: pa.Table, output: Output) -> Fates:
        fates, sender = Fates(), ExampleSender(self.recipe, self.routes, output)
        objective = RepoFim(shipped_tokenizer(self.tokenizer), self.recipe)
        facts = files.select(["id", "copies", "place", "context"]).to_pydict().values()
        members = map(Member, range(len(files)), documents_of(files, files), *facts)
        names = files["group"].to_pylist()
        for _, found in groupby(members, lambda member: names[member.row]):
            group = list(found)
            made = group_examples(group, objective)
            sender.add(group[0].document.split, made.examples)
            fates.tokens |= made.tokens
            fates.rejects += made.rejects
            output.tally.count("unparsed", sum(not it.document.outline for it in group if it.row in made.tokens))
        sender.flush()
        return fates


def _dropped(part: Mapping[str, pa.Table]) -> Iterator[Reject]:
    dropped = pc.equal(part["verdicts"]["copies"], 0)
    keys, verdicts = part["keys"].filter(dropped).to_pydict(), part["verdicts"].filter(dropped).to_pydict()
    return map(Reject, keys["repo"], keys["path"], verdicts["reason"], verdicts["detail"], keys["language"])


def _columns(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns, strict=True))
