"""Sends examples towards their shards, a bounded amount at a time, however many one file or group gives."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np
import pyarrow as pa
import xxhash

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.dataset.manifest import TEST
from fimbeam.transforms.dataset.rows import DESCRIBING, LINE, carried, example_table, spilled_ids, with_ids_as
from fimbeam.transforms.engine import HASH, Key, Output, Route, Tally
from fimbeam.transforms.objectives.base import Objective, objective_class
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text_form import TextForm
from fimbeam.transforms.staging.part import EXAMPLES, TEST_EXAMPLES

_HELD_BYTES = 16 * MIB
_PIECE_BYTES = 800
"""The objects that hold a piece or a short example."""


class ExampleSender:
    def __init__(
        self,
        spec: ExampleSpec,
        vocabulary_size: int,
        routes: Mapping[str, Route],
        output: Output,
        text_form: TextForm | None = None,
    ) -> None:
        self._spec = spec
        self._ids = spilled_ids(vocabulary_size)
        self._text_form = text_form
        self._routes = routes
        self._output = output
        self._held: dict[str, list[Example]] = defaultdict(list)
        self._size = 0

    def add(self, split: str, examples: Iterable[Example]) -> int:
        """Returns their tokens. If making them raises an error, none is sent or counted."""
        if not self._routes:
            return sum(len(example.input_ids) for example in examples)
        made, size, tokens, on_hold = [], 0, 0, None
        for example in examples:
            made.append(example)
            size += _size(example)
            tokens += len(example.input_ids)
            if size >= _HELD_BYTES:
                on_hold = on_hold or Output(self._output.work, self._output.name)
                self._send(split, made, on_hold)
                on_hold.flush()
                made, size = [], 0
        if on_hold:
            self._output.include(on_hold)
        self._held[split] += made
        self._size += size
        if self._size >= _HELD_BYTES:
            self.flush()
        return tokens

    def flush(self) -> None:
        for split, examples in self._held.items():
            if examples:
                self._send(split, examples, self._output)
        self._held.clear()
        self._size = 0

    def _send(self, split: str, examples: Sequence[Example], output: Output) -> None:
        _count(examples, output.tally)
        table = placed_table(examples, self._spec, self._text_form)
        output.scatter(EXAMPLES, self._routes[split], with_ids_as(table, self._ids))


def send_test(examples: Sequence[Example], objective: Objective, writes_text: bool, output: Output) -> None:
    table = placed_table(examples, objective.spec, TextForm(objective) if writes_text else None, described=True)
    output.send(TEST_EXAMPLES, Key(TEST), output.store(table))


def placed_table(
    examples: Sequence[Example], spec: ExampleSpec, text_form: TextForm | None = None, described: bool = False
) -> pa.Table:
    """The examples, each with its place in the global shuffle and what breaks a tie there."""
    lasts = ((example.pieces[-1], example.epoch) for example in examples)
    drawn = (hash64(spec.seed, "shuffle", piece.document_id, piece.chunk, epoch) for piece, epoch in lasts)
    # In order, so that each shard's share is one stretch of the table.
    places, examples = zip(*sorted(zip(drawn, examples, strict=True), key=itemgetter(0)), strict=True)
    ties = (xxhash.xxh3_64_intdigest(example.input_ids.data) for example in examples)
    table = example_table(examples, carried(objective_class(spec).columns(spec)))
    if text_form:
        table = table.append_column(LINE, pa.array(map(text_form.line, examples), pa.binary()))
    for name in DESCRIBING if described else ():
        table = table.append_column(name, pa.array([{"id": it.id, **it.about()}[name] for it in examples]))
    return table.append_column(HASH, pa.array(places, pa.uint64())).append_column("tie", pa.array(ties, pa.uint64()))


def _size(example: Example) -> int:
    values = len(example.input_ids) + sum(map(len, example.extras.values()))
    texts = (len(it[0]) for it in example.extras.values() if len(it) and isinstance(it[0], str))
    return example.input_ids.itemsize * values + sum(texts) + _PIECE_BYTES * len(example.pieces)


def _count(examples: Iterable[Example], tally: Tally) -> None:
    for example in examples:
        for piece in example.pieces:
            tally.count("layouts", piece.layout)
            if example.is_prose and piece.layout == "plain":
                tally.count("prose pieces")
            if piece.span_kind:
                tally.count("spans", piece.span_kind)
        if (mask := example.extras.get("completion_mask")) is not None:
            has_middle = any(piece.span_kind for piece in example.pieces)
            tally.count("loss", "middles" if has_middle else "plain", amount=int(np.sum(mask)))
        if example.masked[1]:
            tally.count("masking", piece.span_kind, "masked", amount=int(example.masked[0]))
            tally.count("masking", piece.span_kind, "tokens", amount=int(example.masked[1]))
