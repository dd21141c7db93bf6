"""TRL trains on completion examples through the guide's script, with no collator of ours."""

import contextlib

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from fimbeam.pipeline import Recipe, build
from tests.built import examples
from tests.manual import ROOT, run_example

SETTINGS = {
    "examples.objective": "completion",
    "examples.count": 48,
    "mix.validation": 0.2,
    "tokenizer.vocab_size": 600,
}


@pytest.mark.parametrize(
    "output",
    [{"output.formats": ["parquet"]}, {"output.formats": ["jsonl"]}, {"output.separate_provenance": True}],
    ids=["parquet", "jsonl", "three columns"],
)
def test_the_loss_falls_on_the_middle_and_its_end_token_alone(tmp_path, output):
    manifest = build(ROOT / "transforms/engine", tmp_path / "data", Recipe().updated(SETTINGS | output))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=manifest["tokenizer"]["padded_size"], max_position_embeddings=4096, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    with contextlib.chdir(tmp_path):
        trainer = run_example("docs/guides/autocomplete.md", "Train")["trainer"]
    assert 0 < trainer.state.log_history[-1]["train_loss"] < 10

    seen = []
    for batch in trainer.get_train_dataloader():
        for ids, labels in zip(batch["input_ids"], batch["labels"], strict=True):
            # Padding follows the last label.
            length = int(torch.nonzero(labels != -100).max()) + 1
            seen.append((ids[:length].tolist(), labels[:length].tolist()))
    built = examples(tmp_path / "data")
    assert sorted(seen) == sorted((it.input_ids.tolist(), it.extras["labels"].tolist()) for it in built)
    assert max(len(ids) for ids, _ in seen) > 1024
    end = AutoTokenizer.from_pretrained(tmp_path / "data/tokenizer").eos_token_id
    assert {labels[-1] for _, labels in seen} == {end}
