from itertools import chain

import numpy as np
import pyarrow as pa
import pytest

from fimbeam.pipeline import Recipe
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.example import Example, Piece
from fimbeam.transforms.engine import Output, Route
from fimbeam.transforms.objectives.sender import ExampleSender
from fimbeam.transforms.row_layout import packer_for
from fimbeam.transforms.staging.part import EXAMPLES


@pytest.fixture
def output(tmp_path):
    return Output(str(tmp_path))


@pytest.fixture
def sender(output, monkeypatch):
    """It holds ten of the examples below."""
    monkeypatch.setattr("fimbeam.transforms.objectives.sender._HELD_BYTES", 48_000)
    return ExampleSender(Recipe().example_spec, 300, {"train": Route("train", 1)}, output)


def copies(name, count):
    return (Example(np.zeros(1000, np.int32), [Piece(name, 0, 1, 0)], epoch) for epoch in range(count))


def sent(sender, output):
    sender.flush()
    return [EXAMPLES.value(message).table() for message in output.finish().messages]


def test_the_examples_of_one_file_go_in_bounded_batches(sender, output):
    assert sender.add("train", copies("a", 35)) == 35_000
    assert list(map(len, sent(sender, output))) == [10, 10, 10, 5]
    assert output.tally.get("layouts", "plain") == 35


def test_a_file_that_is_rejected_after_many_examples_leaves_none(sender, output):
    def rejection():
        raise Rejection("too_long")

    sender.add("train", copies("before", 2))
    with pytest.raises(Rejection):
        sender.add("train", chain(copies("rejected", 35), iter(rejection, None)))
    sender.add("train", copies("after", 1))
    (table,) = sent(sender, output)
    assert sorted(table["document_ids"].to_pylist()) == [["after"], ["before"], ["before"]]
    assert output.tally.get("layouts", "plain") == 3


@pytest.mark.parametrize("mode", ["best_fit", "concatenate", "single"])
def test_ids_that_fit_16_bits_travel_so_and_neither_rows_nor_shard_sizes_show_it(tmp_path, mode):
    recipe, slices = Recipe().updated({"pack.mode": mode}), []
    for vocabulary_size in (65_536, 65_537):
        output = Output(str(tmp_path))
        sender = ExampleSender(recipe.example_spec, vocabulary_size, {"train": Route("train", 1)}, output)
        sender.add("train", [Example(np.array([0, 65_535] * 500, np.int32), [Piece("a", 0, 1, 0)], 0)])
        sender.flush()
        slices += map(EXAMPLES.value, output.finish().messages)
    narrow, wide = slices
    assert wide.length - narrow.length >= 2000 and wide.size == narrow.size
    rows = packer_for(recipe, 0)(narrow.table())
    assert rows == packer_for(recipe, 0)(wide.table()) and rows["input_ids"].to_pylist() == [[0, 65_535] * 500]


def test_an_id_beyond_the_vocabulary_is_never_wrapped_around(sender):
    sender.add("train", [Example(np.array([65_536], np.int32), [Piece("a", 0, 1, 0)], 0)])
    with pytest.raises(pa.ArrowInvalid, match="65536"):
        sender.flush()
