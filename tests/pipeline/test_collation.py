import numpy as np
import pytest

from fimbeam.pipeline import collate

END = 9
ROWS = [
    {"input_ids": [5, END, 6, 7, END], "seq_lengths": [2, 3]},
    {"input_ids": [8, END, END, END, END], "seq_lengths": [2]},
]
PROMPTED = [
    {"input_ids": [5, 6, END], "attention_mask": [1, 1, 1], "labels": [-100, -100, END], "seq_lengths": [3]},
    {"input_ids": [7, 8, 0], "attention_mask": [1, 1, 0], "labels": [7, 8, -100], "seq_lengths": [2]},
]


def listed(batch):
    return {name: np.asarray(value).tolist() for name, value in batch.items()}


def sees(batch, row=0):
    return ["".join("x" if score == 0 else "." for score in line) for line in batch["attention_mask"][row, 0]]


def test_end_tokens_keep_their_labels_though_they_also_pad():
    batch = collate(ROWS, pad_id=END)
    assert batch["input_ids"].tolist() == [[5, END, 6, 7, END], [8, END, END, END, END]]
    assert batch["labels"].tolist() == [[-100, END, -100, 7, END], [-100, END, -100, -100, -100]]
    assert batch["position_ids"].tolist() == [[0, 1, 0, 1, 2], [0, 1, 0, 0, 0]]
    assert sees(batch) == ["x....", "xx...", "..x..", "..xx.", "..xxx"]


def test_time_first_segments():
    batch = collate(ROWS, time_first=True, attention="segments")
    assert {name: array.shape for name, array in batch.items()} == dict.fromkeys(
        ["input_ids", "labels", "position_ids", "segment_ids"], (5, 2)
    )
    assert batch["segment_ids"].T.tolist() == [[1, 1, 2, 2, 2], [1, 1, 0, 0, 0]]


def test_the_completion_mask_limits_the_labels():
    assert collate([ROWS[0] | {"completion_mask": [1, 0, 0, 1, 1]}])["labels"].tolist() == [[-100, -100, -100, 7, END]]


def test_a_flat_batch_is_one_row_without_padding():
    assert listed(collate(ROWS, attention="flat")) == {
        "input_ids": [[5, END, 6, 7, END, 8, END]],
        "labels": [[-100, END, -100, 7, END, -100, END]],
        "position_ids": [[0, 1, 0, 1, 2, 0, 1]],
        "seq_idx": [[0, 0, 1, 1, 1, 2, 2]],
        "cu_seq_lens_q": [0, 2, 5, 7],
        "cu_seq_lens_k": [0, 2, 5, 7],
        "max_length_q": 3,
        "max_length_k": 3,
    }
    assert collate(ROWS, attention="flat", time_first=True)["seq_idx"].shape == (7, 1)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_the_mask_is_finite_in_its_dtype(dtype):
    mask = collate(ROWS, dtype=dtype)["attention_mask"]
    assert mask.dtype == dtype and np.unique(mask).tolist() == [np.finfo(dtype).min, 0]


def test_single_prompted_rows_keep_their_labels_and_their_mask():
    assert listed(collate(PROMPTED)) == {
        "input_ids": [[5, 6, END], [7, 8, 0]],
        "labels": [[-100, -100, END], [-100, 8, -100]],
        "position_ids": [[0, 1, 2], [0, 1, 0]],
        "attention_mask": [[1, 1, 1], [1, 1, 0]],
    }


def test_packed_prompted_rows_are_causal():
    packed = {name: PROMPTED[0][name] + PROMPTED[1][name] for name in PROMPTED[0]}
    batch = collate([packed])
    assert batch["labels"].tolist() == [[-100, -100, END, -100, 8]]
    assert sees(batch) == ["x....", "xx...", "xxx..", "...x.", "...xx"]
    assert listed(collate([packed], attention="flat")) == listed(collate(PROMPTED, attention="flat"))


def test_masked_language_rows_see_both_ways():
    batch = collate([ROWS[0] | {"labels": [-100, 3, -100, -100, 4]}])
    assert batch["labels"].tolist() == [[-100, 3, -100, -100, 4]]
    assert sees(batch) == ["xx...", "xx...", "..xxx", "..xxx", "..xxx"]


def test_glm_rows_see_all_of_part_a():
    columns = {"targets": [1, 2, 5, 6], "loss_mask": [0, 0, 1, 1], "separators": [2], "seq_lengths": [4]}
    batch = collate(
        [columns | {"input_ids": [1, 2, 3, 5], "position_ids": [0, 1, 1, 1], "block_position_ids": [0, 0, 1, 2]}]
    )
    assert batch["labels"].tolist() == [[-100, -100, 5, 6]]
    assert batch["position_ids"].tolist() == [[[0, 1, 1, 1], [0, 0, 1, 2]]]
    assert sees(batch) == ["xx..", "xx..", "xxx.", "xxxx"]


def test_encoder_decoder_rows_pad_each_side_by_itself():
    rows = [
        {"input_ids": np.array([1, 2]), "seq_lengths": [2], "labels": [3], "label_lengths": [1]},
        {"input_ids": np.array([1]), "seq_lengths": [1], "labels": [3, 4, 5], "label_lengths": [3]},
    ]
    assert listed(collate(rows)) == {
        "input_ids": [[1, 2], [1, 0]],
        "attention_mask": [[1, 1], [1, 0]],
        "labels": [[3, -100, -100], [3, 4, 5]],
    }


@pytest.mark.parametrize(
    ("row", "advice"),
    [({"input_ids": [1]}, "remove_unused_columns=False"), ({"input_ids": [1], "seq_lengths": [2]}, "max_length=None")],
)
def test_a_row_that_a_trainer_damaged_names_the_setting(row, advice):
    with pytest.raises(ValueError, match=advice):
        collate([row])


@pytest.mark.parametrize(
    ("columns", "options", "advice"),
    [
        ({}, {"attention": "flash"}, '"flat"'),
        ({}, {"dtype": "bfloat16"}, 'tensors="pt"'),
        ({"labels": [3] * 5}, {"attention": "flat"}, "both ways"),
        ({"separators": [1, 1]}, {"attention": "flat"}, "both ways"),
    ],
)
def test_a_batch_that_cannot_be_made_is_refused(columns, options, advice):
    with pytest.raises(ValueError, match=advice):
        collate([ROWS[0] | columns], **options)
