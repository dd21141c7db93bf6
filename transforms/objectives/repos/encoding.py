"""The stages that bring each group's texts together, make its examples, and tell each part what came of its files."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import HASH, Channel, Inputs, Output, Route, Slice
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.repos.groups import Member, send_group
from fimbeam.transforms.objectives.repos.objective import RepoFim
from fimbeam.transforms.objectives.repos.ordering import PLACES
from fimbeam.transforms.staging.part import EXAMPLES, PARTS, Drop, Part, Sampled, documents_of
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

MEMBERS = Channel("members", Slice)
OUTCOMES = Channel("outcomes", Slice)
OUTCOME = pa.schema(
    {HASH: "uint64", "part": "string", "row": "int32", "tokens": "int64", "reason": "string", "detail": "string"}
)
"""What came of a file. An objective that samples adds the columns of `Sampled`."""
_HELD_BYTES = 32 * MIB
"""A part's files may each be context in many groups."""


@dataclass(frozen=True)
class SendToGroups:
    groups: Route
    takes, gives, activity = (PARTS, PLACES), (MEMBERS,), "shuffle"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        if inputs[PLACES]:
            places = inputs.table(PLACES).drop_columns(HASH)
            for part in inputs[PARTS]:
                self._send(part, places.filter(pc.field("part") == part.name).sort_by("group"), output)

    def _send(self, part: Part, places: pa.Table, output: Output) -> None:
        decisions = part.decisions()
        files = part.table().drop_columns("split")
        files = files.append_column("split", pa.array(decisions.splits, pa.string()))
        files = files.append_column("copies", pa.array(decisions.copies, pa.int32()))
        batches = np.cumsum(files["size"].take(places["row"]).to_numpy()) // _HELD_BYTES
        for batch in np.unique(batches):
            sent = places.filter(batches == batch)
            members = files.take(sent["row"])
            for name in sent.column_names:
                members = members.append_column(name, sent[name])
            hashes = pa.array(map(hash64, sent["group"].to_pylist()), pa.uint64())
            output.scatter(MEMBERS, self.groups, members.append_column(HASH, hashes))


@dataclass(frozen=True)
class EncodeGroups:
    encode: Encode
    parts: Route
    takes, gives, activity = (MEMBERS,), (OUTCOMES, EXAMPLES), "encode"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        files = inputs.table(MEMBERS).sort_by([("group", "ascending"), ("place", "ascending")])
        objective = RepoFim(shipped_tokenizer(self.encode.tokenizer), self.encode.spec)
        sender = self.encode.sender(objective, output)
        names, copies, *places = files.select(["id", "copies", "place", "context"]).to_pydict().values()
        members = map(Member, range(len(files)), documents_of(files), names, map(self.encode.copies, copies), *places)
        groups, parts, rows = files.select(["group", "part", "row"]).to_pydict().values()
        outcomes: dict[int, tuple[int, str, str]] = {}
        for _, found in groupby(members, lambda member: groups[member.row]):
            group = list(found)
            made = send_group(group, objective, partial(sender.add, group[0].document.split))
            outcomes |= {row: (tokens, "", "") for row, tokens in made.tokens.items()}
            outcomes |= {row: (0, rejection.reason, rejection.detail) for row, rejection in made.rejections.items()}
        sender.flush()
        records = [(hash64(parts[at]), parts[at], rows[at], *outcome) for at, outcome in outcomes.items()]
        output.scatter(OUTCOMES, self.parts, pa.table(list(zip(*records, strict=True)), schema=OUTCOME))


@dataclass(frozen=True)
class NoteOutcomes:
    takes, gives, activity = (PARTS, OUTCOMES), (PARTS,), "shuffle"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        decisions = {part.name: part.decisions() for part in inputs[PARTS]}
        for outcome in inputs.table(OUTCOMES).to_pylist() if inputs[OUTCOMES] else ():
            own, row = decisions[outcome["part"]], outcome["row"]
            if outcome["reason"]:
                own.drops[row] = Drop("encode", outcome["reason"], outcome["detail"])
            else:
                own.tokens[row] = outcome["tokens"]
            if "examples" in outcome:
                own.sampled[row] = Sampled(*map(outcome.get, Sampled._fields))
        for part in inputs[PARTS]:
            output.send(PARTS, part.key, part.with_decisions(decisions[part.name], output))
