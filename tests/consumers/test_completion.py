"""TRL trains on completion and next-edit examples through the guide's script, with no collator of ours."""

import contextlib
import json
import shlex

import pytest
import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from examples import tune
from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.cli import main
from tests import needs
from tests.built import examples
from tests.histories import history, imported
from tests.manual import ROOT, blocks
from tests.repositories import BEFORE, Checkout, function, git_server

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
@pytest.mark.parametrize("objective", ["completion", "next-edit"])
def test_the_loss_falls_on_the_answer_and_its_end_token_alone(tmp_path, output, objective):
    source = ROOT / "transforms/engine" if objective == "completion" else imported(tmp_path / "shop.git", history(60))
    manifest = build(source, tmp_path / "data", Recipe().updated(SETTINGS | output | {"examples.objective": objective}))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=manifest["tokenizer"]["padded_size"], max_position_embeddings=4096, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    with contextlib.chdir(tmp_path):
        trainer = tune.main(["data", "model", "tuned"])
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


def test_the_readmes_three_commands_take_the_small_model_from_a_git_server_to_a_number(tmp_path, capsys, monkeypatch):
    small = needs.hub_model("HuggingFaceTB/SmolLM2-135M")
    for name in ("api", "web"):
        checkout = Checkout(tmp_path / name)
        checkout.commit({"a.py": "".join(function(f"{name}{number}") for number in range(4))}, BEFORE)
        checkout.commit({"b.py": function(f"later_{name}")}, "2026-10-01T12:00:00Z")
        checkout.bare(tmp_path / f"served/shop/{name}.git")
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    [block] = (text for text in blocks("README.md", "console") if "--cut-off" in text)
    with git_server(tmp_path / "served") as site:
        block = block.replace("https://git.example.com", f"http://{site}").replace("Qwen/Qwen2.5-Coder-1.5B", small)
        build_line, tune_line, eval_line = map(shlex.split, block.replace("\\\n", " ").splitlines())
        assert main(build_line[1:]) == 0
    tune.main(tune_line[2:])
    capsys.readouterr()
    assert main([*eval_line[1:], "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert [(it["name"], it["prompt"], it["examples"]) for it in results] == [
        (small, "prefix", 6),
        ("./tuned", "ids", 6),
    ]


def test_a_budget_takes_the_first_rows_that_fit_it():
    rows = Dataset.from_dict({"input_ids": [[1] * 3, [2] * 4, [3] * 5]})
    assert [len(tune.first_tokens(rows, tokens)) for tokens in (6, 7, 12)] == [1, 2, 3]
    with pytest.raises(SystemExit, match="only 12 training tokens"):
        tune.first_tokens(rows, 13)
