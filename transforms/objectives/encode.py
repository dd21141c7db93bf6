"""Turns a staged part into examples and records, and sends each towards its shard."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.engine.parts import by_part, count_rejects, documents_of, reject_table
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.task import Output
from fimbeam.transforms.objectives.examples import ExampleSender, examples_of, load_objective
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.write.records import count_index, documents_table, index_table, send_records


@dataclass
class Fates:
    """What became of a part's documents."""

    tokens: dict[int, int] = field(default_factory=dict)
    """By row, for those that are used."""
    rejects: list[Reject] = field(default_factory=list)
    skipped: list[Reject] = field(default_factory=list)


@dataclass(frozen=True)
class Encode:
    recipe: Recipe
    tokenizer: str
    """The work file that holds it; empty where only documents are written."""
    routes: dict[str, Route]
    """By the data set's folders."""

    def __call__(self, slices: list[Slice], output: Output) -> None:
        for streams in by_part(slices).values():
            with output.tally.timing("stage"):
                part = {stream: piece.table() for stream, piece in streams.items()}
            with output.tally.timing("encode"):
                fates = self._encode(part, output)
            with output.tally.timing("write"):
                self.record(part, fates, output)

    def _encode(self, part: Mapping[str, pa.Table], output: Output) -> Fates:
        fates, sender = Fates(), ExampleSender(self.recipe, self.routes, output)
        objective = load_objective(self.recipe, self.tokenizer) if self.tokenizer else None
        documents, names = documents_of(part["keys"], part["texts"]), part["keys"]["id"].to_pylist()
        verdicts = zip(documents, names, *part["verdicts"].to_pydict().values(), strict=True)
        for row, (document, name, split, copies, reason, detail) in enumerate(verdicts):
            try:
                if not copies:
                    raise Rejection(reason, detail)
                examples, skipped = examples_of(document, name, copies, objective) if objective else ([], [])
            except Rejection as rejection:
                fates.rejects.append(document.rejected(rejection.reason, rejection.detail))
            else:
                fates.tokens[row] = sender.add(split, examples)
                fates.skipped += (document.rejected(rejection.reason, rejection.detail) for rejection in skipped)
                output.tally.count("unparsed", not document.outline)
        sender.flush()
        return fates

    def record(self, part: Mapping[str, pa.Table], fates: Fates, output: Output) -> None:
        records = {
            "index": index_table(part, fates.tokens),
            "rejected": pa.concat_tables([part["rejects"], reject_table(fates.rejects)]),
            "skipped": reject_table(fates.skipped),
        }
        if "documents" in self.routes:
            records["documents"] = documents_table(part, fates.tokens)
        for folder, table in records.items():
            send_records(self.routes[folder], table, output)
        count_index(records["index"], output.tally)
        count_rejects(fates.rejects, output.tally)
        for reject in fates.skipped:
            output.tally.count(f"skipped/{reject.reason}")
