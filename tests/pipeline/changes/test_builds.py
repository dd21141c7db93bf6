"""Builds from commits: their numbers, splits and formats, and what is refused."""

import json
import re

import datasets
import pytest

from fimbeam.pipeline import Dataset, load_tokenizer
from fimbeam.pipeline.changes import plan
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.history import survey
from tests.built import lines, records, shard_hashes
from tests.histories import history, imported
from tests.repositories import Checkout, function, git, git_server
from tests.samples import write_files

BOTH = pytest.mark.parametrize("objective", ["next-edit", "commit"])
CUT = {"read.cut_off": "2024-02-22T22:00", "mix.validation": 0.2}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def test_the_lines_have_the_columns_of_the_contract_and_the_rows_learn_only_the_answer(edits):
    names = {"id", "prompt", "completion", "before", "after", "history", "repo", "path", "language", "commit"}
    tokenizer = load_tokenizer(edits / "tokenizer")
    for split in ("train", "validation", "test"):
        for line, row in zip(lines(edits, split), Dataset(edits, split), strict=True):
            assert line.keys() == names and line["completion"] == f"{line['after']}>>>>>>> UPDATED\n"
            learnt = [*tokenizer.encode(line["completion"]), 0]
            assert row["labels"].tolist() == [-100] * (len(row["input_ids"]) - len(learnt)) + learnt


@pytest.mark.parametrize("count", [0, 10, 25, 100])
def test_the_number_is_exact_and_a_fifth_need_no_edit(built, shop, count):
    found = lines(built(shop, {"examples.count": count}))
    assert len(found) == len({line["id"] for line in found}) == (count or len(found))
    assert sum(line["before"] == line["after"] for line in found) == round(len(found) / 5)


@BOTH
def test_more_commits_are_read_until_there_are_enough_examples(built, shop, monkeypatch, objective):
    monkeypatch.setattr(plan, "_FIRST_COMMITS", 10)
    folder = built(shop, {"examples.objective": objective, "examples.count": 60})
    counts = manifest(folder)["counts"]
    assert len(lines(folder)) == 60 and 10 < counts["commits"]["read"] < 149
    assert counts["commits"]["read"] + counts["rejected"]["sampled_out"] + 1 == counts["commits"]["all"] == 150


def test_too_many_are_not_made_up(built, shop):
    folder = built(shop, {"examples.count": 100_000})
    assert f"have only {len(lines(folder))} good ones" in manifest(folder)["warnings"][0]


@pytest.mark.parametrize("name", ["edits", "commits"])
def test_the_splits_follow_each_other_in_time(request, shop, name):
    folder, order = request.getfixturevalue(name), git(shop, "rev-list", "--reverse", "HEAD").split()
    train, validation, test = (
        {order.index(line["commit"]) for line in lines(folder, split)} for split in ("train", "validation", "test")
    )
    assert max(train) < 80 <= min(validation) <= max(validation) < 100 <= min(test)
    assert manifest(folder)["held_out"] == "commits"
    assert manifest(folder)["test"]["counts"]["commits"] == len(test) > 25


def test_many_repositories_are_held_out_whole(built, tmp_path):
    repositories = [imported(tmp_path / f"r{number}.git", history(4, number)) for number in range(10)]
    folder = built(repositories, {"examples.objective": "commit", "mix.validation": 0.5})
    train, validation = ({line["repo"] for line in lines(folder, split)} for split in ("train", "validation"))
    assert train and validation and not train & validation


@BOTH
def test_shards_are_the_same_however_the_history_is_shared_or_reached(request, built, shop, monkeypatch, objective):
    monkeypatch.setattr(survey, "_SHARE_COMMITS", 17)
    settings, folders = CUT | {"examples.objective": objective}, ("train", "validation", "test", "index", "rejected")
    expected = shard_hashes(request.getfixturevalue("edits" if objective == "next-edit" else "commits"), folders)
    assert shard_hashes(built(shop, settings | {"read.batch_bytes": 20_000}), folders) == expected
    with git_server(shop.parent) as site:
        assert shard_hashes(built(f"http://{site}/shop.git", settings, workers=2), folders) == expected


def test_a_long_history_is_shared_among_tasks(built, shop, monkeypatch):
    shares, read = [], plan.ReadChanges.__call__
    monkeypatch.setattr(survey, "_SHARE_COMMITS", 40)
    monkeypatch.setattr(plan.ReadChanges, "__call__", lambda *given: shares.append(read(*given)))
    built(shop)
    assert len(shares) == 4


@BOTH
@pytest.mark.parametrize(
    "settings",
    [
        {"output.formats": ["parquet", "tfrecord", "megatron", "jsonl", "documents"], **CUT},
        {"output.formats": ["jsonl"], **CUT},
        {"output.formats": ["documents"]},
        {"tokenizer.name": "", "tokenizer.vocab_size": 600, "pack.mode": "best_fit", "examples.count": 30},
    ],
)
def test_every_format_is_sound(built, shop, fimbeam, objective, settings):
    folder = built(shop, settings | {"examples.objective": objective})
    status, output, _ = fimbeam("verify", folder)
    assert status == 0, output
    assert (folder / "report.html").exists() and fimbeam("inspect", folder)[0] == 0


@BOTH
@pytest.mark.parametrize("formats", [["parquet"], ["jsonl"]])
def test_datasets_loads_all_splits(built, shop, tmp_path, objective, formats):
    folder = built(shop, CUT | {"examples.objective": objective, "output.formats": formats})
    loaded, counts = datasets.load_dataset(str(folder), cache_dir=tmp_path), manifest(folder)["counts"]["splits"]
    unit = "rows" if formats == ["parquet"] else "lines"
    assert [len(loaded[split]) for split in counts] == [it[unit] for it in counts.values()]
    assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in loaded["test"]["commit"])


def test_text_that_spells_a_marker_is_left_out_and_counted(built, tmp_path):
    marked = f"# Zed puts <|user_cursor|> here.\n{function('a')}"
    commits = [{"a.py": marked}, {"a.py": marked + function("b")}, {"c.py": function("c")}]
    repository = imported(tmp_path / "api.git", (("Change", files) for files in commits))
    folder = built(repository)
    assert {line["path"] for line in lines(folder)} == {"c.py"}
    assert {(row["path"], row["reason"]) for row in records(folder, "skipped")} == {("a.py", "spells_marker")}
    assert manifest(folder)["counts"]["skipped"] == {"spells_marker": len(records(folder, "skipped"))}
    assert {line["path"] for line in lines(built(repository, {"next_edit.template": "sweep"}))} == {"a.py", "c.py"}


def test_a_shallow_clone_does_not_seem_to_add_its_files(built, tmp_path):
    repo = Checkout(tmp_path / "api")
    commits = [repo.commit({f"m{number}.py": function(f"m{number}")}) for number in range(4)]
    folder = built(repo.bare(tmp_path / "api.git", "--depth=2"), {"examples.objective": "commit"})
    assert [line["commit"] for line in lines(folder)] == commits[-1:]
    assert "git fetch --unshallow" in manifest(folder)["warnings"][0]


def test_an_unreachable_repository_can_be_quarantined(built, shop):
    with git_server(shop.parent) as site:
        folder = built([shop, f"http://{site}/gone.git"], {"read.quarantine": True, "examples.count": 10})
    assert manifest(folder)["quarantined"] == ["gone"] and len(lines(folder)) == 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fim.rate": 1}, "fim.rate does not apply to the next-edit objective"),
        ({"completion.editor": "tabby"}, "follow next_edit.template"),
        ({"mix.epochs": 2}, "draws no example twice"),
        ({"mix.language_weights": {"go": 2}}, "no weight can be over 1"),
        ({"pack.mode": "concatenate"}, "cannot be cut"),
        ({"examples.objective": "commit", "next_edit.template": "sweep"}, "Add --objective next-edit"),
        ({"next_edit.prompt": "{history}{code}"}, "has no field 'code'"),
        ({"next_edit.answer": "<filename>{after}"}, "would stop at <filename>"),
        ({"select.languages": ["rust"]}, "Nothing was kept"),
        ({"read.cut_off": "2020-01-01"}, "after_cut_off"),
    ],
)
def test_a_wrong_request_is_refused(built, shop, settings, message):
    with pytest.raises(RequestError, match=message):
        built(shop, settings)


def test_an_input_without_commits_is_refused(built, shop, tmp_path, fimbeam):
    with pytest.raises(RequestError, match="is not a git repository"):
        built(write_files(tmp_path, {"a.py": function("a")}))
    diffs = built(shop, {"output.formats": ["documents"]})
    with pytest.raises(RequestError, match="holds the diffs"):
        built(diffs, {"examples.objective": "causal"})
    status, _, errors = fimbeam("build", shop, "-o", tmp_path / "out", "--objective=commit", "--dry-run")
    assert status == 2 and "--examples 100" in errors
