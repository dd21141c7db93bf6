"""Every tokenizer family, from the command line to a data set and back."""

import json

import pytest

from fimbeam.pipeline import Recipe, build, load_tokenizer
from fimbeam.pipeline.cli import main
from tests.built import examples, records, shard_hashes
from tests.needs import hub_model, shared_data
from tests.samples import corpus, rows_of, write_jsonl

FAMILIES = {
    "wordpiece": (lambda: hub_model("google-bert/bert-base-cased"), {"examples.objective": "mlm"}),
    "glm": (
        lambda: shared_data("tokenizers/codellama/tokenizer.model"),
        {"examples.objective": "glm", "tokenizer.block_symbols": True},
    ),
    "lexical": (
        lambda: shared_data("codegen"),
        {"examples.objective": "span-corruption", "tokenizer.add_sentinels": True},
    ),
    "tree": (lambda: "", {"examples.objective": "causal", "tokenizer.vocab_size": 600}),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_builds_alike_on_one_worker_and_two(tmp_path, family):
    name, settings = FAMILIES[family]
    shared = {"examples.sequence_length": 128, "read.batch_bytes": 8192, "run.skip": ["all"]}
    recipe = Recipe().updated({"tokenizer.family": family, "tokenizer.name": name()} | settings | shared)
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(12) | {("r", "a.md"): "# Prose\n"}))
    manifest, _ = (build(source, tmp_path / str(workers), recipe, workers=workers) for workers in (1, 2))
    assert shard_hashes(tmp_path / "1", ["train", "tokenizer"]) == shard_hashes(tmp_path / "2", ["train", "tokenizer"])
    assert manifest["tokenizer"]["family"] == load_tokenizer(tmp_path / "1/tokenizer").family == family
    assert manifest["tokenizer"]["padded_size"] % 128 == 0
    assert len({example.pieces[0].document_id for example in examples(tmp_path / "1")}) == manifest["counts"]["kept"]
    assert [row["path"] for row in records(tmp_path / "1", "rejected")] == ["a.md"] * (family in ("lexical", "tree"))
    assert main(["verify", str(tmp_path / "2")]) == 0


def test_commands_are_recognised_only_on_request(tmp_path, toy_tokenizer, capsys):
    (prompt := tmp_path / "prompt.txt").write_text("x = [MASK]")
    words = ["tokenizer", "encode", str(prompt), "--tokenizer", toy_tokenizer]
    glm = ["--set", "tokenizer.family=glm", "--set", "tokenizer.block_symbols=true"]
    assert [main(words + glm), main([*words, *glm, "--commands"]), main([*words, "--commands"])] == [0, 0, 2]
    as_text, as_commands = (json.loads(line)["tokens"] for line in capsys.readouterr().out.splitlines())
    assert ("[MASK]" in as_text, as_commands) == (False, ["x", "Ġ=", "[MASK]"])
