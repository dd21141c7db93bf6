"""`--format jsonl`."""

import json
from hashlib import sha256

import pytest
from datasets import load_dataset
from tokenizers import Tokenizer

from fimbeam.pipeline import Dataset, Recipe, build
from fimbeam.transforms import WriteRows
from tests.built import examples, lines
from tests.samples import corpus, rows_of, sentencepiece_tokenizer, write_jsonl

TEXT = {"output.formats": ["jsonl"], "mix.validation": 0.3}
COMPLETION = {"examples.objective": "completion", "examples.sequence_length": 2048}


@pytest.mark.parametrize(
    "settings",
    [
        {"fim.spm_rate": 0},
        {"examples.objective": "causal", "mix.epochs": 2},
        {"repo.mode": "repository", "repo.metadata_rate": 1, "fim.spm_rate": 0},
        COMPLETION,
    ],
    ids=["fim", "causal", "repo", "completion"],
)
def test_the_card_loads_lines_that_tokenize_to_the_rows(data_set, fimbeam, tmp_path, settings):
    folder = data_set(TEXT | settings)
    loaded = load_dataset(str(folder), cache_dir=tmp_path)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer/tokenizer.json"))
    assert list(loaded) == ["train", "validation"]
    for split, found in loaded.items():
        assert found.to_list() == lines(folder, split)
        texts = {it["id"]: it.get("text") or f"{it['prompt']}{it['completion']}<|endoftext|>" for it in found}
        ids = {name: tokenizer.encode(text).ids for name, text in texts.items()}
        assert ids == {example.id: example.input_ids.tolist() for example in examples(folder, split)}
        assert all(line["path"] and line["repo"] and line["language"] for line in found)
    assert {path.suffix for path in (folder / "train").iterdir()} == {".jsonl"}
    assert [fimbeam(command, folder)[0] for command in ("verify", "inspect")] == [0, 0]


def test_a_pair_is_a_prompt_and_a_completion(data_set):
    line = lines(data_set(TEXT | {"examples.objective": "pairs"}))[0]
    assert line["prompt"].startswith("Weigh ") and line["completion"].startswith("def ")


def test_lines_without_snippets_still_load_with_their_types(data_set, tmp_path):
    loaded = load_dataset(str(data_set(TEXT | COMPLETION | {"completion.context_rate": 0})), cache_dir=tmp_path)
    assert list(loaded["train"].features["context"].feature) == ["path", "text"]


def test_beside_parquet_the_card_loads_the_rows(data_set, tmp_path):
    folder = data_set({"output.formats": ["jsonl", "parquet"], "fim.spm_rate": 0})
    assert (
        len(load_dataset(str(folder), split="train", cache_dir=tmp_path)) == len(Dataset(folder)) < len(lines(folder))
    )
    assert not (folder / "provenance").exists()


@pytest.mark.parametrize("formats", [["jsonl"], ["parquet"]])
def test_datasets_does_not_serve_an_earlier_build_from_its_cache(tmp_path, toy_recipe, formats):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(6)))
    for count in (20, 30):
        recipe = toy_recipe.updated(COMPLETION | {"examples.count": count, "output.formats": formats})
        build(source, tmp_path / "data", recipe, overwrite=True)
        assert len(load_dataset(str(tmp_path / "data"), split="train", cache_dir=tmp_path / "cache")) == count


def test_text_that_spells_a_control_token_is_left_out_and_counted(fimbeam, tmp_path, toy_tokenizer):
    files = corpus(3) | {("r", "prompt.py"): 'MARK = "<fim_pad>"\nprint(MARK)\n'}
    source, out = write_jsonl(tmp_path / "rows.jsonl", rows_of(files)), tmp_path / "out"
    _, printed, _ = fimbeam("build", source, "-o", out, "--tokenizer", toy_tokenizer, "--format=jsonl", "--fim-rate=0")
    assert "Warning: The JSON Lines leave out the examples whose text spells a control token (1)." in printed
    assert sorted(line["path"] for line in lines(out)) == ["src/m0.py", "src/m1.py", "src/m2.py"]
    assert len(examples(out)) == 4 and fimbeam("verify", out)[0] == 0


def test_verify_finds_a_line_that_is_not_its_row(fimbeam, tmp_path, toy_tokenizer):
    source, out = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(3))), tmp_path / "out"
    fimbeam("build", source, "-o", out, "--tokenizer", toy_tokenizer, "--format=jsonl")
    path = out / "train/part-00000.jsonl"
    path.write_text(path.read_text().replace("return", "RETURN", 1))
    manifest = json.loads((out / "manifest.json").read_text())
    next(it for it in manifest["files"] if it["path"].endswith(".jsonl"))["sha256"] = sha256(
        path.read_bytes()
    ).hexdigest()
    (out / "manifest.json").write_text(json.dumps(manifest))
    status, printed, _ = fimbeam("verify", out)
    assert status == 1 and "part-00000.jsonl: 1 lines are missing, or do not spell an example" in printed


def test_it_warns_where_a_trainer_would_tokenize_the_text_otherwise(tmp_path):
    controls = ["<s>", "</s>", "▁<PRE>", "▁<SUF>", "▁<MID>", "▁<EOT>"]
    tokenizer = sentencepiece_tokenizer(tmp_path / "tokenizer.json", controls)
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(3)))
    with pytest.warns(RuntimeWarning, match="gets other ids"):
        build(source, tmp_path / "out", Recipe().updated(TEXT | COMPLETION | {"tokenizer.name": tokenizer}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"examples.objective": "mlm"}, "no text for jsonl"),
        ({"fim.completion_mask": True}, "no place for fim.completion_mask"),
        ({"pack.pad": True}, "pack.pad applies to rows of ids"),
        ({"examples.objective": "causal", "tokenizer.family": "tree"}, "no text form"),
        ({"examples.objective": "causal", "tokenizer.family": "tree", "tokenizer.name": ""}, "no text form"),
    ],
)
def test_what_has_no_text_form_is_refused_before_the_job(tmp_path, toy_recipe, settings, message):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(3)))
    with pytest.raises(ValueError, match=message):
        build(source, tmp_path / "out", toy_recipe.updated(TEXT | settings))
    assert not (tmp_path / "out").exists()


def test_the_exported_transform_writes_no_text(tmp_path):
    with pytest.raises(ValueError, match="jsonl holds text"):
        WriteRows(tmp_path, Recipe().updated(TEXT))
