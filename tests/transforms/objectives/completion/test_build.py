import gc
import json
import random
import weakref
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.pipeline import Dataset, build, collate, load_tokenizer
from fimbeam.pipeline.cli import main
from fimbeam.transforms import Document, MakeExamples
from fimbeam.transforms.dataset.manifest import read_manifest
from fimbeam.transforms.dataset.rows import examples_in
from fimbeam.transforms.objectives.completion.editors import EDITORS
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.objective import Completion
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.sender import placed_table
from fimbeam.transforms.row_layout import packer_for
from tests.built import examples, lines, records, shard_hashes
from tests.manual import ROOT
from tests.samples import corpus

FILES = {
    ("own", f"engine/{path.name}"): path.read_text() for path in sorted((ROOT / "transforms/engine").glob("*.py"))
} | corpus(12, repos=2)
FIELDS = ["id", "prompt", "completion", "prefix", "suffix", "context", "repo", "path", "language", "kind"]


@pytest.mark.parametrize("editor", EDITORS)
def test_the_rows_and_lines_hold_the_very_number_of_distinct_holes(built, editor):
    out = built(FILES, {"completion.editor": editor, "examples.count": 500, "completion.middle_tokens": 40})
    tokenizer, found = load_tokenizer(out / "tokenizer"), lines(out)
    index = {row["id"]: row for row in records(out, "index")}
    assert len({line["id"] for line in found}) == len({(it["path"], it["prefix"]) for it in found}) == len(found) == 500
    for example, line in zip(examples(out), found, strict=True):
        *snippets, piece = example.pieces
        text, ids, labels = FILES[line["repo"], line["path"]].encode(), example.input_ids, example.extras["labels"]
        assert list(line) == FIELDS and (line["id"], line["kind"]) == (example.id, piece.span_kind)
        assert tokenizer.decode(ids[labels == -100]) == line["prompt"]
        assert tokenizer.decode(labels[labels != -100]) == line["completion"] + "<|endoftext|>"
        assert (labels != -100).sum() <= 41 and example.extras["attention_mask"].all()
        assert text[piece.middle_start : piece.middle_end].decode() == line["completion"]
        assert (b"\n" + text[: piece.middle_start]).decode().endswith(line["prefix"])
        # llama.cpp's server cuts between tokens, which may be inside a character.
        assert editor == "llama.cpp" or (line["prefix"] in line["prompt"] and line["suffix"] in line["prompt"])
        for snippet, shown in zip(snippets, line["context"], strict=True):
            other = index[snippet.document_id]
            assert (other["repo"], other["path"]) == (line["repo"], shown["path"]) != (line["repo"], line["path"])
            source = FILES[line["repo"], shown["path"]].encode()
            assert (
                source[snippet.byte_start : snippet.byte_end].decode() + "\n" * (editor == "llama.cpp") == shown["text"]
            )
    assert 0 < sum(not line["context"] for line in found) < 350
    assert Counter(line["id"][:32] for line in found) == +Counter({it: row["examples"] for it, row in index.items()})
    assert main(["verify", str(out)]) == 0


def test_the_snippets_show_most_names_that_middles_need(built):
    # Any edit to the files draws other holes, and the share in a few hundred swings widely.
    holes = read_manifest(str(built(FILES, {"examples.count": 1500})))["counts"]["holes"]
    assert holes["names_needed"] > holes["names_shown"] > holes["names_needed"] / 2


def test_the_index_and_the_manifest_say_what_was_drawn(built):
    out = built(FILES, {"examples.count": 300})
    found, holes = lines(out), read_manifest(str(out))["counts"]["holes"]
    typed = [line["prefix"].rpartition("\n")[2] for line in found]
    assert holes["files"] == len({(line["repo"], line["path"]) for line in found})
    assert holes["partly_typed"] == sum(
        bool(it.strip() and line["completion"]) for it, line in zip(typed, found, strict=True)
    )
    assert [holes["after_dot"], holes["after_bracket"]] == [sum(it.endswith(sign) for it in typed) for sign in ".("]
    assert holes["empty"] == sum(not line["completion"] for line in found)
    assert holes["with_context"] == sum(bool(line["context"]) for line in found)
    assert holes["middle_tokens_p99"] == sorted(sum(it.extras["labels"] != -100) - 1 for it in examples(out))[296]
    covered = {(it.pieces[-1].document_id, at) for it in examples(out) for at in range(*it.pieces[-1][-2:])}
    assert sum(row["middle_bytes"] for row in records(out, "index")) == len(covered)
    assert "Finish a partly typed line" in (out / "report.html").read_text()


def test_training_sees_no_held_out_file_and_validation_sees_the_whole_repo(built):
    out = built(FILES, {"examples.count": 400, "mix.validation": 0.3})
    splits = {(row["repo"], row["path"]): row["split"] for row in records(out, "index")}
    for split, seen in (("train", {"train"}), ("validation", {"train", "validation"})):
        assert {splits[line["repo"], line["path"]] for line in lines(out, split)} == {split}
        assert {splits[line["repo"], it["path"]] for line in lines(out, split) for it in line["context"]} == seen
    assert len(lines(out)) == 400 and main(["verify", str(out)]) == 0


def test_the_shards_follow_from_the_files_and_the_seed_alone(built, monkeypatch):
    settings = {"examples.count": 700, "mix.validation": 0.2, "output.shard_bytes": 1 << 20}
    first = shard_hashes(built(FILES, settings))
    assert len(first) > 10
    monkeypatch.setattr("fimbeam.pipeline.plan._FILES_PER_TASK", 5)
    shuffled = dict(random.Random(0).sample(list(FILES.items()), len(FILES)))
    assert shard_hashes(built(shuffled, settings | {"read.batch_bytes": 4096, "run.fan_out": 2}, workers=2)) == first
    assert shard_hashes(built(FILES, settings | {"run.seed": 1})) != first


def test_too_few_holes_give_a_warning_and_none_twice(tmp_path, recipe):
    row = json.dumps({"repo": "r", "path": "a.py", "text": "def total(cart):\n    return sum(cart.prices)\n"})
    (source := tmp_path / "rows.jsonl").write_text(f"{row}\n{row}\n")
    with pytest.warns(RuntimeWarning, match=r"asks for 1,000, and the training code has only \d+ distinct holes"):
        build(source, tmp_path / "out", recipe.updated({"examples.count": 1000, "run.skip": ["all"]}))
    cursors = [line["prefix"] for line in lines(tmp_path / "out")]
    assert 8 <= len(cursors) == len(set(cursors))
    assert main(["verify", str(tmp_path / "out")]) == 0


def test_an_input_without_a_hole_is_refused(built):
    with pytest.raises(ValueError, match="no hole"):
        built({("r", "a.py"): f"x = {'1 + ' * 200}1\n"})


@pytest.mark.parametrize("editor", EDITORS)
def test_a_short_row_gets_a_shorter_prompt_and_a_warning(built, editor):
    out = built(FILES, {"completion.editor": editor, "examples.count": 200, "examples.sequence_length": 200})
    assert max(len(example.input_ids) for example in examples(out)) <= 200 == len(lines(out))
    warnings = " ".join(read_manifest(str(out))["warnings"])
    assert "none has over 100 tokens" in warnings and ("shorter than those" in warnings) == (editor != "plain")
    assert main(["verify", str(out)]) == 0


@given(st.lists(st.text('ab é名(),.="#:{}\n\t', max_size=300), min_size=1, max_size=3), st.sampled_from(list(EDITORS)))
def test_any_files_give_examples_that_read_back(recipe, texts, editor):
    spec = recipe.updated({"completion.editor": editor, "examples.sequence_length": 128}).example_spec
    objective = Completion(load_tokenizer(recipe.tokenizer.name), spec)
    sources = [
        Source(Document("r", f"{n}.py", text, "python"), str(n)) for n, text in enumerate(["ab = a.b\n", *texts])
    ]
    files = range(len(sources))
    made = list(objective.maker.examples(Library(sources, {file: [] for file in files}), dict.fromkeys(files, 5)))
    assert len(made) >= 3
    for row in packer_for(recipe, 0)(placed_table([it.example for it in made], spec)).to_pylist():
        (example,) = examples_in({name: np.array(values) for name, values in row.items()}, objective.own_columns)
        objective.check_columns(example)
        name, *_, start, end = example.pieces[-1]
        assert len(example.input_ids) <= 128
        assert objective.texts(example) == [sources[int(name)].data[start:end].decode()]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_group_is_freed_without_the_cycle_collector_which_workers_seldom_run(recipe, editor):
    spec, tokenizer = recipe.updated({"completion.editor": editor}).example_spec, load_tokenizer(recipe.tokenizer.name)
    sources = [Source(Document("r", path, text, "python"), path) for (_, path), text in corpus(3).items()]
    objective = Completion(tokenizer, spec)
    held = [weakref.ref(it) for it in (*sources, objective.editor)]
    gc.disable()
    try:
        assert sum(1 for _ in objective.maker.examples(Library(sources, {0: [], 1: []}), {0: 5, 1: 10**6})) > 5
        del sources, objective
        assert not any(it() for it in held)
    finally:
        gc.enable()


def test_rows_can_be_packed_padded_or_left_with_three_columns(built):
    settings = {"examples.count": 60, "output.formats": ["parquet", "tfrecord"]}
    whole, bare = built(FILES, settings), built(FILES, settings | {"output.separate_provenance": True})
    assert list(records(bare, "train")[0]) == ["input_ids", "attention_mask", "labels"]
    assert [
        it | rest for it, rest in zip(records(bare, "train"), records(bare, "provenance/train"), strict=True)
    ] == records(whole, "train")
    packed = built(FILES, settings | {"pack.mode": "best_fit", "pack.pad": True, "examples.sequence_length": 8192})
    assert len(Dataset(packed)) < 60
    learnt = [
        (collate(list(Dataset(it)), attention="segments")["labels"] != -100).sum() for it in (whole, bare, packed)
    ]
    assert len(set(learnt)) == 1
    assert [main([command, str(it)]) for it in (bare, packed) for command in ("verify", "inspect")] == [0] * 4


def test_inspect_shows_the_snippets_and_then_the_file_with_its_cursor(built, capsys):
    out = built(FILES, {"examples.count": 50, "completion.editor": "continue", "tokenizer.layout": "spm1"})
    number, line = next((number, it) for number, it in enumerate(lines(out)) if it["context"] and it["repo"] == "own")
    assert main(["inspect", str(out), "--row", str(number), "--full"]) == 0
    shown = capsys.readouterr().out.replace("\n│ ", "\n")
    assert f"# {line['path']}\n{line['prefix']}▮⟪{line['completion']}⟫{line['suffix'].rstrip()}" in shown
    assert f"# Path: {line['context'][0]['path']}\n" in shown
    main(["inspect", str(out), "--path", line["path"], "-n", "0"])
    assert capsys.readouterr().out.count("▮") == sum(it["path"] == line["path"] for it in lines(out))


def test_a_dry_run_scales_by_the_examples(tmp_path, recipe, built, capsys):
    out = built(FILES, {"examples.count": 100, "output.formats": ["parquet"]})
    flags = ["--objective=completion", "--examples=100", "--tokenizer", recipe.tokenizer.name, "--dry-run"]
    assert main(["build", str(out.parent / "rows.jsonl"), "-o", str(tmp_path / "none"), *flags]) == 0
    estimate = float(capsys.readouterr().out.partition("tokens")[2].split()[0]) * 1000
    assert estimate == pytest.approx(read_manifest(str(out))["counts"]["splits"]["train"]["tokens"], rel=0.2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fim.rate": 1}, "fim.rate does not apply to the completion objective"),
        ({"mix.epochs": 2}, "raise --examples instead"),
        ({"repo.mode": "cross_file"}, "Leave repo.mode unset"),
        ({"pack.mode": "concatenate"}, "cannot be cut"),
        ({"output.formats": ["megatron"]}, "hold ids alone"),
        ({"examples.sequence_length": 64}, "at least 128"),
        ({"completion.kinds": {"line": 0}}, "a weight above 0"),
        ({"completion.editor": "vim"}, "llama.cpp, continue, tabby"),
        ({"tokenizer.name": "", "tokenizer.family": "tree"}, "whole files only"),
        ({"examples.objective": "fim", "examples.count": 5}, "Add --objective completion"),
        ({"examples.objective": "causal", "completion.editor": "tabby"}, "Add --objective completion"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused_before_the_job(tmp_path, recipe, settings, message):
    with pytest.raises(ValueError, match=message):
        build(ROOT / "cluster", tmp_path / "out", recipe.updated(settings))
    assert not (tmp_path / "out").exists()


def test_the_exported_transform_refuses_it(tmp_path, recipe):
    with pytest.raises(ValueError, match="draws from the whole input"):
        MakeExamples(tmp_path, recipe)
