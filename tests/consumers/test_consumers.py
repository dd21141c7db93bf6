"""The real trainers read a built data set, through the examples in the docs. `make test-consumers` runs these."""

import contextlib
import json
import subprocess
import sys
from itertools import accumulate, pairwise, product

import numpy as np
import pyarrow as pa
import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    DataCollatorWithFlattening,
    LlamaConfig,
)

from fimbeam.pipeline import Dataset, Recipe, build, collate
from fimbeam.transforms.dataset.megatron import megatron_files
from tests.built import records
from tests.manual import blocks, run_example
from tests.samples import corpus, rows_of, write_jsonl

PAGE = "docs/guides/train.md"
LENGTH = 1200
"""More than TRL's default limit."""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("consumers")
    settings = {"examples.sequence_length": LENGTH, "mix.validation": 0.15, "tokenizer.vocab_size": 600}
    recipe = Recipe().updated(settings | {"output.formats": ["parquet", "tfrecord", "megatron"]})
    source = write_jsonl(root / "rows.jsonl", rows_of(corpus(120)))
    size = build(source, root / "data", recipe)["tokenizer"]["padded_size"]
    build(source, root / "padded", recipe.updated({"pack.pad": True}))
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=size, hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(root / "model")
    with contextlib.chdir(root):
        yield root


@pytest.fixture(scope="module")
def expected(root):
    return records(root / "data", "train")


def test_trainer_lowers_the_validation_loss(root):
    history = run_example(PAGE, "Transformers")["trainer"].state.log_history
    first, second, third = (entry["eval_loss"] for entry in history if "eval_loss" in entry)
    assert first > second > third


def test_trainer_streams_every_row_once(root, expected):
    trainer = run_example(PAGE, "Streaming")["trainer"]
    batches = list(trainer.get_train_dataloader())
    assert trainer.state.global_step == len(batches) > 1
    assert sum(len(batch["input_ids"]) for batch in batches) == len(expected)


def test_trainer_takes_flat_batches_of_several_rows(root, expected):
    trainer = run_example(PAGE, "FlashAttention and long rows")["trainer"]
    assert 0 < trainer.state.log_history[-1]["train_loss"] < 10
    assert not trainer.model.config.use_cache
    bounds = [batch["cu_seq_lens_q"] for batch in trainer.get_train_dataloader()]
    assert len(bounds) < len(expected)
    assert sorted(torch.cat([it.diff() for it in bounds]).tolist()) == sorted(
        length for row in expected for length in row["seq_lengths"]
    )


def test_trl_sees_whole_rows_with_their_end_tokens(root, expected):
    batches = list(run_example(PAGE, "TRL")["trainer"].get_train_dataloader())
    end = Dataset("data").manifest["tokenizer"]["roles"]["end"]
    assert max(batch["input_ids"].shape[1] for batch in batches) > 1024
    assert sum((batch["labels"] != -100).sum() for batch in batches) == sum(
        len(row["input_ids"]) - len(row["seq_lengths"]) for row in expected
    )
    assert sum((batch["labels"] == end).sum() for batch in batches) == sum(
        row["input_ids"].count(end) for row in expected
    )


def test_the_stock_collator_loses_the_end_tokens_that_ours_keeps(root, expected):
    tokenizer = AutoTokenizer.from_pretrained("data/tokenizer")
    tokenizer.pad_token, end = tokenizer.eos_token, tokenizer.eos_token_id
    row = max(expected, key=lambda row: row["input_ids"].count(end))
    stock = DataCollatorForLanguageModeling(tokenizer, mlm=False)([row["input_ids"]])
    assert (
        (stock["labels"] == end).sum()
        == 0
        < row["input_ids"].count(end)
        == (collate([row], pad_id=end)["labels"] == end).sum()
    )


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_a_packed_row_gives_each_example_the_loss_that_it_has_alone(root, expected, attention):
    model = AutoModelForCausalLM.from_pretrained("model", attn_implementation=attention)
    for weights in model.parameters():
        # Large enough that what an example attends to moves its loss.
        torch.nn.init.normal_(weights, std=0.5)
    row = max(expected, key=lambda row: len(row["seq_lengths"]))
    batch, ids = collate([row, expected[0]], tensors="pt"), torch.tensor([row["input_ids"]])
    spans = list(pairwise([0, *accumulate(row["seq_lengths"])]))

    def losses(logits):
        return [torch.nn.functional.cross_entropy(logits[a : b - 1], ids[0, a + 1 : b]).item() for a, b in spans]

    alone = [model(ids[:, a:b], labels=ids[:, a:b]).loss.item() for a, b in spans]
    assert len(spans) > 2
    assert losses(model(**batch).logits[0]) == pytest.approx(alone, abs=1e-4)
    assert losses(model(ids).logits[0]) != pytest.approx(alone, abs=1e-3)


def tiny(kind, attention="sdpa", head=AutoModelForCausalLM, **settings):
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=64, num_hidden_layers=2, use_cache=False, **sizes, **settings)
    torch.manual_seed(0)
    model = head.from_config(config, attn_implementation=attention).eval()
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    return model


def examples_and_rows(objective):
    ids = [np.random.default_rng(length).integers(1, 64, length).tolist() for length in (15, 25, 9)]
    examples = [{"input_ids": it, "labels": it if objective == "fim" else [-100] * 4 + it[4:]} for it in ids]
    absent = {"fim": ["labels", "attention_mask"], "mlm": ["attention_mask"]}.get(objective, [])
    rows = [
        {
            "input_ids": [token for it in group for token in it["input_ids"]],
            "labels": [label for it in group for label in it["labels"]],
            "attention_mask": [1 for it in group for _ in it["input_ids"]],
            "seq_lengths": [len(it["input_ids"]) for it in group],
        }
        for group in ([[it] for it in examples] if objective == "completion" else [examples[:2], examples[2:]])
    ]
    return examples, [{name: row[name] for name in row if name not in absent} for row in rows]


def loss_alone(model, examples):
    """The mean over all labels, with each example run by itself."""
    losses = [model(**{name: torch.tensor([it[name]]) for name in it}).loss.item() for it in examples]
    return np.average(losses, weights=[sum(label != -100 for label in it["labels"][1:]) for it in examples])


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-5), (torch.float16, 2e-2), (torch.bfloat16, 2e-2)])
@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize(
    ("objective", "form"),
    [*product(["fim", "completion", "packed completion"], ["mask", "flat"]), ("mlm", "mask")],
)
def test_a_batch_has_the_loss_of_its_examples_run_alone(objective, form, attention, dtype, error):
    model = (tiny("bert", attention, AutoModelForMaskedLM) if objective == "mlm" else tiny("qwen2", attention)).to(
        dtype
    )
    examples, rows = examples_and_rows(objective)
    batch = collate(rows, tensors="pt", attention=form, dtype=model.dtype)
    assert all(it.dtype == dtype and it.isfinite().all() for it in batch.values() if getattr(it, "ndim", 0) == 4)
    loss = model(**batch).loss
    loss.backward()
    assert loss.item() == pytest.approx(loss_alone(model, examples), abs=error)
    assert all(weights.grad.isfinite().all() for weights in model.parameters())


def test_a_flat_batch_needs_the_cache_off_and_keeps_a_sliding_window():
    model, (examples, rows) = tiny("mistral", sliding_window=5), examples_and_rows("fim")
    batch, alone = collate(rows, tensors="pt", attention="flat"), loss_alone(model, examples)
    assert model(**batch).loss.item() == pytest.approx(alone, abs=1e-5)
    assert model(**batch, use_cache=True).loss.item() != pytest.approx(alone, abs=1e-3)
    assert model(**collate(rows, tensors="pt")).loss.item() != pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize("tensors", ["np", "pt"])
@pytest.mark.parametrize("objective", ["fim", "completion", "packed completion"])
def test_a_flat_batch_is_that_of_the_stock_collator(objective, tensors):
    examples, rows = examples_and_rows(objective)
    stock = DataCollatorWithFlattening(return_flash_attn_kwargs=True, return_seq_idx=True)(examples, tensors)
    ours = collate(rows, attention="flat", tensors=tensors)
    assert {name: type(it) for name, it in ours.items()} == {name: type(it) for name, it in stock.items()}
    torch.testing.assert_close(ours, stock, rtol=0, atol=0)


def test_a_mamba_hybrid_gets_seq_idx_and_is_right_on_single_rows_without_it():
    mamba = {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 8}
    model, given = tiny("granitemoehybrid", layer_types=["mamba", "attention"], num_local_experts=0, **mamba), {}
    examples, rows = examples_and_rows("completion")
    assert model(**collate(rows, tensors="pt")).loss.item() == pytest.approx(loss_alone(model, examples), abs=1e-4)
    # Only the GPU kernels act on it. Without them, the layer refuses the batch.
    mixer = model.model.layers[0].mamba
    mixer.register_forward_pre_hook(lambda _, __, named: given.update(named), with_kwargs=True)
    with pytest.raises(ValueError, match="packed sequences"):
        model(**collate(rows, tensors="pt", attention="flat"))
    assert given["seq_idx"].tolist() == [[0] * 15 + [1] * 25 + [2] * 9]


def test_pytorch_resumes_where_it_is_told(root, expected):
    batch = run_example(PAGE, "PyTorch")["batch"]
    for ids, row in zip(batch["input_ids"].tolist(), expected[8:12], strict=True):
        assert ids[: len(row["input_ids"])] == row["input_ids"]


def test_tensorflow_reads_the_rows_that_parquet_holds(root, expected):
    # In a process of its own, since TensorFlow and PyTorch each bring a runtime that the other can trip over.
    dump = """
for row in rows.as_numpy_iterator():
    print(json.dumps({name: values.tolist() for name, values in row.items()}, default=bytes.decode))
"""
    printed = subprocess.check_output([sys.executable, "-c", blocks(PAGE, "python", "tf.data")[0] + dump], text=True)
    assert [json.loads(line) for line in printed.splitlines()] == expected


def test_megatron_reads_the_same_ids(root, expected):
    rows = run_example(PAGE, "Megatron")["rows"]
    assert [ids.tolist() for ids in rows[:]] == [row["input_ids"] for row in expected]


def test_megatron_reads_wide_ids(tmp_path):
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    rows = [[151_664, 0, 65_536], [7]]
    for suffix, data in zip((".bin", ".idx"), megatron_files(pa.table({"input_ids": rows}), 151_665), strict=True):
        (tmp_path / f"wide{suffix}").write_bytes(data)
    # Its arrays are views of a mapping that ends with it.
    wide = IndexedDataset(str(tmp_path / "wide"))
    assert [ids.tolist() for ids in wide[:]] == rows


def test_each_of_megatrons_windows_is_one_padded_row(root):
    from megatron.core.datasets.helpers import build_sample_idx
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    rows = IndexedDataset("padded/train/part-00000")
    order = np.arange(len(rows), dtype=np.int32)
    windows = build_sample_idx(rows.sequence_lengths, order, LENGTH, 1, int(rows.sequence_lengths.sum()))
    assert windows.tolist() == [[number, 0] for number in range(len(rows))]
