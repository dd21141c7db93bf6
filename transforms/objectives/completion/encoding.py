"""The stage that makes each group's examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine import Inputs, Output, Route, Tally
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.objective import Completion
from fimbeam.transforms.objectives.completion.profile import Profile
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.encode import Encode, audit
from fimbeam.transforms.objectives.repos.encoding import MEMBERS, OUTCOME, OUTCOMES
from fimbeam.transforms.objectives.sender import ExampleSender
from fimbeam.transforms.staging.part import EXAMPLES, Sampled, documents_of
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

_OUTCOME = pa.schema([*OUTCOME, *((name, pa.int64()) for name in Sampled._fields)])


@dataclass(frozen=True)
class DrawHoles:
    encode: Encode
    parts: Route
    takes, gives, activity = (MEMBERS,), (OUTCOMES, EXAMPLES), "encode"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        files = inputs.table(MEMBERS).sort_by([("group", "ascending"), ("place", "ascending")])
        objective = Completion(shipped_tokenizer(self.encode.tokenizer), self.encode.spec)
        sender = self.encode.sender(objective, output)
        outcomes: list[tuple[Any, ...]] = []
        start = 0
        for _, members in groupby(files["group"].to_pylist()):
            group = files.slice(start, len(list(members)))
            outcomes += _send_group(group, objective, sender, output.tally)
            start += len(group)
        sender.flush()
        output.scatter(OUTCOMES, self.parts, pa.table(list(zip(*outcomes, strict=True)), schema=_OUTCOME))


def _send_group(
    group: pa.Table, objective: Completion, sender: ExampleSender, tally: Tally
) -> Iterator[tuple[Any, ...]]:
    """Gives the outcome of each file that gets holes. They are all of one split."""
    sources = list(map(Source, documents_of(group), group["id"].to_pylist()))
    parts, rows, places, imported, counts = (
        group.select(["part", "row", "place", "context", "holes"]).to_pydict().values()
    )
    files = {place: file for file, place in enumerate(places)}
    holes = {file: count for file, count in enumerate(counts) if count}
    library = Library(sources, {file: [files[place] for place in imported[file]] for file in holes})
    for file in holes:
        audit(sources[file].document, sources[file].id, objective.tokenizer)
    profile, split = Profile(sources), sources[min(holes)].document.split
    sender.add(split, map(profile.add, objective.maker.examples(library, holes)))
    if split == "train":
        profile.count(tally)
    for file in holes:
        yield hash64(parts[file]), parts[file], rows[file], profile.tokens[file], "", "", *profile.sampled(file)
