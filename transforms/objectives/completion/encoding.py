"""The stage that makes each group's examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import pyarrow as pa

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine import Inputs, Output, Route
from fimbeam.transforms.objectives.completion.context import Context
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
        outcomes, start = [], 0
        for _, members in groupby(files["group"].to_pylist()):
            group = files.slice(start, len(list(members)))
            outcomes += _send_group(group, objective, sender, output)
            start += len(group)
        sender.flush()
        output.scatter(OUTCOMES, self.parts, pa.table(list(zip(*outcomes, strict=True)), schema=_OUTCOME))


def _send_group(
    group: pa.Table, objective: Completion, sender: ExampleSender, output: Output
) -> Iterator[tuple[Any, ...]]:
    """Gives the outcome of each file that gets holes."""
    library = Library(list(map(Source, documents_of(group), group["id"].to_pylist())))
    numbers = {place: file for file, place in enumerate(group["place"].to_pylist())}
    owed = 0
    for file, member in enumerate(group.select(["part", "row", "split", "holes", "context"]).to_pylist()):
        if member["holes"]:
            source, split = library.sources[file], member["split"]
            audit(source.document, source.id, objective.tokenizer)
            context = Context(library, file, [numbers[place] for place in member["context"]])
            profile = Profile(context, output.tally if split == "train" else None)
            # What one file cannot give, the next is asked for.
            owed += member["holes"]
            drawn = islice(objective.drawn(source, context), owed)
            tokens = sender.add(split, map(profile.add, drawn))
            owed -= profile.sampled.examples
            yield hash64(member["part"]), member["part"], member["row"], tokens, "", "", *profile.sampled
