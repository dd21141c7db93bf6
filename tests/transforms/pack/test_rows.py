import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.pipeline import Recipe
from fimbeam.transforms.core.example import Example, Piece
from fimbeam.transforms.dataset.rows import examples_in
from fimbeam.transforms.objectives.sender import placed_table
from fimbeam.transforms.pack.fit import best_fit
from fimbeam.transforms.row_layout import packer_for

LENGTHS = st.lists(st.integers(1, 16), min_size=1, max_size=40)


def packed(lengths, settings, reverse=False):
    """Example n is its number, repeated, and its mask is n's lowest bit."""
    recipe = Recipe().updated({"examples.sequence_length": 16, "fim.completion_mask": True} | settings)
    examples = [
        Example(np.full(length, n, np.int32), [Piece(str(n), 0, length, 0)], 0, {"completion_mask": [n % 2] * length})
        for n, length in enumerate(lengths)
    ]
    form = packer_for(recipe, pad_id=99)
    return form(placed_table(examples[:: -1 if reverse else 1], recipe.example_spec)).to_pylist(), form


def test_each_example_goes_to_the_fullest_row_that_fits_it():
    assert best_fit(np.array([2, 7, 5, 3, 4, 1]), 10).tolist() == [0, 1, 2, 1, 2, 2]


@given(LENGTHS, st.sampled_from(["best_fit", "single"]), st.booleans())
def test_whole_examples_keep_their_columns(lengths, mode, pad):
    rows, form = packed(lengths, {"pack.mode": mode, "pack.pad": pad})
    found = {}
    for row in rows:
        used = sum(row["seq_lengths"])
        assert len(row["input_ids"]) == len(row["completion_mask"]) == (16 if pad else used) <= 16
        assert set(row["input_ids"][used:]) <= {99} and not any(row["completion_mask"][used:])
        for example in examples_in(row, form.columns[-1:]):
            found[int(example.pieces[0].document_id)] = example.input_ids.tolist(), example.extras["completion_mask"]
    assert found == {n: ([n] * length, [n % 2] * length) for n, length in enumerate(lengths)}
    assert mode == "best_fit" or len(rows) == len(lengths)


@given(LENGTHS)
def test_concatenated_rows_are_full_and_say_where_each_example_goes_on(lengths):
    rows, _ = packed(lengths, {"pack.mode": "concatenate"})
    assert all(len(row["input_ids"]) == 16 for row in rows[:-1])
    seen = [0] * len(lengths)
    for row in rows:
        assert row["input_ids"] == np.repeat(list(map(int, row["document_ids"])), row["seq_lengths"]).tolist()
        for name, length, offset in zip(row["document_ids"], row["seq_lengths"], row["example_offsets"], strict=True):
            assert offset == seen[int(name)]
            seen[int(name)] += length
    assert seen == lengths


@pytest.mark.parametrize("mode", ["best_fit", "concatenate", "single"])
def test_the_order_follows_from_the_seed_and_not_from_arrival(mode):
    lengths = [1 + n * 7 % 16 for n in range(200)]
    rows, _ = packed(lengths, {"pack.mode": mode})
    assert rows == packed(lengths, {"pack.mode": mode}, reverse=True)[0]
    assert rows != packed(lengths, {"pack.mode": mode, "run.seed": 1})[0]
    longest = [max(row["seq_lengths"]) for row in rows]
    assert abs(np.corrcoef(longest, range(len(rows)))[0, 1]) < 0.25
