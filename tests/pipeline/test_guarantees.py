"""The six guarantees, on whole builds with every stage on."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.pipeline import Dataset, build, load_tokenizer
from fimbeam.pipeline.job import run_build
from fimbeam.transforms.engine.files import serialize
from tests.built import examples, rebuilt, records, shard_hashes
from tests.needs import shared_data
from tests.samples import byte_tokenizer, corpus, python_file, rows_of, write_jsonl, write_tree

CONTROLS = 'STOP = ["<|endoftext|>", "<fim_middle>", "<|fim_middle|>", "<s>$9</s>", "<｜fim▁hole｜>", " <EOT>"]\n'
KEPT = corpus() | {
    ("repo0", "stop.py"): python_file(100) + CONTROLS,
    ("repo1", "README.md"): "# Notes\n\nüber ö, in prose.\n",
}
UNUSED = {
    ("zcopy", "again.py"): KEPT["repo1", "src/m5.py"],
    ("repo1", "broken.py"): "def broken(:\n    )))\n" * 5,
    ("repo2", "empty.py"): "",
    ("repo2", "wide.py"): "name = 'some words' + other_name; " * 100 + "\n",
}
DOCUMENTS = KEPT | UNUSED
ALL_FORMATS = {"output.formats": ["parquet", "tfrecord", "megatron", "documents"], "mix.validation": 0.2}


def test_shards_do_not_depend_on_workers_order_format_folder_or_passes(tmp_path, toy_recipe):
    recipe = toy_recipe.updated(ALL_FORMATS | {"read.batch_bytes": 8192, "output.shard_bytes": 4096})
    rows = rows_of(DOCUMENTS)
    random.Random(0).shuffle(rows)
    pq.write_table(pa.Table.from_pylist(rows[::-1]), tmp_path / "rows.parquet", row_group_size=7)
    runs = {
        "tree": (write_tree(tmp_path / "src", DOCUMENTS), recipe, 1),
        "moved": (write_tree(tmp_path / "else/where", DOCUMENTS)[::-1], recipe, 2),
        "jsonl": (write_jsonl(tmp_path / "rows.jsonl", rows), recipe.updated({"run.fan_out": 2}), 1),
        "parquet": (tmp_path / "rows.parquet", recipe.updated({"read.batch_bytes": 1 << 20}), 1),
    }
    counts = [
        build(inputs, tmp_path / name, how, workers=workers)["counts"] for name, (inputs, how, workers) in runs.items()
    ]
    first, *others = (shard_hashes(tmp_path / name) for name in runs)
    assert "train/part-00004.tfrecord" in first
    assert others == [first] * 3
    assert counts[1:] == counts[:1] * 3


def test_a_lower_fan_out_takes_more_passes(tmp_path, toy_recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus()))
    recipe = toy_recipe.updated({"run.skip": ["all"], "output.shard_bytes": 4096})
    wide, narrow = (
        run_build([str(source)], str(tmp_path / str(ways)), recipe.updated({"run.fan_out": ways}), 1, False, ()).tally
        for ways in (128, 2)
    )
    assert "shuffle" not in wide.seconds and narrow.seconds["shuffle"] > 0


def test_a_trained_tokenizer_does_not_depend_on_the_order_either(tmp_path, toy_recipe):
    recipe = toy_recipe.updated({"tokenizer.name": "", "tokenizer.sample_bytes": 20000, "read.batch_bytes": 8192})
    for name, step in [("a", 1), ("b", -1)]:
        manifest = build(write_jsonl(tmp_path / f"{name}.jsonl", rows_of(KEPT)[::step]), tmp_path / name, recipe)
    assert "was trained on" in manifest["notes"][0]
    assert shard_hashes(tmp_path / "a", ["train", "tokenizer"]) == shard_hashes(tmp_path / "b", ["train", "tokenizer"])
    assert rebuilt(tmp_path / "a") == KEPT


@pytest.mark.parametrize("name", [None, "starcoder", "santacoder", "deepseek-coder", "codellama", "qwen2.5"])
def test_every_file_is_rejected_or_comes_back_and_its_text_stays_text(tmp_path, toy_recipe, name):
    recipe = toy_recipe.updated({"tokenizer.name": shared_data("tokenizers", name)} if name else {})
    documents = DOCUMENTS | {
        ("repo0", "stop.py"): KEPT["repo0", "stop.py"].replace("▁", "_" if name == "codellama" else "▁")
    }
    counts = build(write_tree(tmp_path / "src", documents), out := tmp_path / "out", recipe)["counts"]
    texts, rejected = rebuilt(out), {(row["repo"], row["path"]) for row in records(out, "rejected")}
    assert counts["read"] == len(documents) == len(texts) + len(rejected) == counts["kept"] + len(UNUSED)
    # Putting a file together fails on a control id inside its text.
    assert texts == {key: text for key, text in documents.items() if key not in rejected}
    assert ("repo0", "stop.py") in texts
    assert max(len(row["input_ids"]) for row in Dataset(out)) <= 256


@pytest.mark.parametrize("objective", ["causal", "glm", "span-corruption", "mlm", "pairs"])
def test_every_objective_writes_both_formats_alike_on_any_workers(tmp_path, toy_recipe, objective):
    settings = {"examples.objective": objective, "tokenizer.add_sentinels": True, "read.batch_bytes": 16384}
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(20)))
    build(source, tmp_path / "a", toy_recipe.updated(settings | {"output.formats": ["parquet", "tfrecord"]}), workers=1)
    build(source, tmp_path / "b", toy_recipe.updated(settings | {"output.formats": ["tfrecord"]}), workers=2)
    assert shard_hashes(tmp_path / "b").items() < shard_hashes(tmp_path / "a").items()
    parquet, tfrecord = (
        [{name: list(values) for name, values in row.items()} for row in Dataset(tmp_path / n)] for n in "ab"
    )
    assert parquet == tfrecord
    texts = rebuilt(tmp_path / "b")
    if objective == "pairs":
        assert texts == {
            key: "".join(line for line in text.splitlines(True) if line.strip() and '"""' not in line)
            for key, text in corpus(20).items()
        }
    else:
        assert texts == corpus(20)


def test_adding_a_file_changes_no_other_files_cuts(tmp_path, toy_recipe):
    def cuts(name, documents):
        build(write_jsonl(tmp_path / f"{name}.jsonl", rows_of(documents)), tmp_path / name, toy_recipe)
        return {(example.pieces[0], example.input_ids.tobytes()) for example in examples(tmp_path / name)}

    assert cuts("before", corpus(20)) < cuts("after", {("a", "first.py"): python_file(77)} | corpus(20))


def test_curated_documents_give_the_same_rows_without_curation(tmp_path, toy_recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(DOCUMENTS))
    build(source, tmp_path / "direct", toy_recipe.updated({"mix.validation": 0.2}))
    manifest = build(
        source, tmp_path / "text", toy_recipe.updated({"mix.validation": 0.2, "output.formats": ["documents"]})
    )
    assert manifest["tokenizer"] is None and not (tmp_path / "text/train").exists()
    # This recipe would hold none out.
    again = build(tmp_path / "text", tmp_path / "again", toy_recipe)
    under = ("train", "validation", "index")
    assert shard_hashes(tmp_path / "again", under) == shard_hashes(tmp_path / "direct", under)
    sizes = {"train": 0, "validation": 0}
    for row in records(tmp_path / "text", "documents"):
        sizes[row["split"]] += len(row["text"].encode())
    assert {name: split["bytes"] for name, split in again["counts"]["splits"].items()} == sizes


def test_no_secret_reaches_any_file_even_of_the_work(tmp_path, toy_recipe, monkeypatch):
    secret = "gh" + "p_" + "".join(random.Random(1).choices("abcdefghijkLMNOPQRSTUV0123456789", k=36))
    documents = corpus(8) | {
        ("r", "a.py"): python_file(50) + f'TOKEN = "{secret}"\n',
        ("r", f"{secret}.py"): f"def ({secret}",
    }
    write_jsonl(plain := tmp_path / "rows.jsonl", rows_of(documents))
    with pa.output_stream(source := tmp_path / "rows.jsonl.gz") as stream:
        stream.write(plain.read_bytes())
    monkeypatch.setattr("fimbeam.transforms.engine.stage.serialize", lambda table, compress: serialize(table, False))
    monkeypatch.setattr("fimbeam.pipeline.output.folder.Folder.clear_work", lambda self: None)
    build(source, out := tmp_path / "out", toy_recipe.updated({"read.batch_bytes": 4096}), workers=1)
    files = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert any(b"TOKEN = " in data for data in files)
    assert not any(secret.encode() in data for data in files)
    assert secret not in str(records(out, "rejected")) + str(rebuilt(out))


def test_the_saved_tokenizer_is_the_one_that_was_used(tmp_path, toy_recipe):
    plain = byte_tokenizer(tmp_path / "plain.json", ["<|endoftext|>"])
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(4)))
    recipe = toy_recipe.updated(
        {"tokenizer.name": plain, "tokenizer.tensor_parallel": 3, "tokenizer.pad_multiple": 100}
    )
    with pytest.raises(ValueError, match="--add-sentinels"):
        build(source, tmp_path / "out", recipe)
    assert not (tmp_path / "out").exists()
    assert build(source, tmp_path / "causal", recipe.updated({"fim.rate": 0}))["tokenizer"]["size"] == 500
    manifest = build(source, tmp_path / "out", recipe.updated({"tokenizer.add_sentinels": True}))
    assert "grew from 500 to 503" in " ".join(manifest["notes"])
    assert (manifest["tokenizer"]["padded_size"], load_tokenizer(tmp_path / "out/tokenizer").size) == (600, 503)
    assert rebuilt(tmp_path / "out") == corpus(4)
