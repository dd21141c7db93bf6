"""`inspect`, `verify` and `eval` on examples from commits."""

import hashlib
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.built import lines
from tests.samples import write_jsonl


def test_inspect_shows_the_history_and_the_next_edit_as_coloured_diffs(fimbeam, edits):
    number, line = next(it for it in enumerate(lines(edits)) if it[1]["before"] != it[1]["after"])
    added = next(row for row in line["after"].split("\n") if row not in line["before"].split("\n"))
    output = fimbeam("inspect", edits, "--row", number, "--color=always")[1]
    assert f"commit {line['commit'][:12]}" in output and f"Edit {len(line['history'])} of" in output
    assert f"\x1b[32m+{added}\x1b[0m" in output.partition("The next edit")[2] and "▮" in output
    assert "No edit is needed" in fimbeam("inspect", edits, "--span=none", "--split=test")[1]
    assert line["commit"][:12] in fimbeam("inspect", edits, "--file", line["path"], "-n0")[1]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        (lambda it: {"after": it["after"] + "more\n"}, "do not spell its moment"),
        (lambda it: {"after": it["before"]}, "kind does not fit"),
        (lambda it: {"line": it["line"] + 1}, "lacks the latest edit"),
        (lambda it: {"cursor": 10**6}, "cursor lies outside"),
        (lambda it: {"suffix": "=======\n"}, "spells the marker"),
    ],
)
def test_verify_finds_a_moment_that_does_not_fit_its_ids(fimbeam, edits, tmp_path, changes, fault):
    shard = shutil.copytree(edits, tmp_path / "data") / (name := "train/part-00000.parquet")
    table = pq.read_table(shard)
    moments = [[json.dumps((moment := json.loads(it)) | changes(moment))] for [it] in table["moments"].to_pylist()]
    pq.write_table(table.drop_columns("moments").append_column("moments", pa.array(moments)), shard)
    manifest = json.loads((edits / "manifest.json").read_text())
    listed = next(file for file in manifest["files"] if file["path"] == name)
    listed |= {"size": shard.stat().st_size, "sha256": hashlib.sha256(shard.read_bytes()).hexdigest()}
    (tmp_path / "data/manifest.json").write_text(json.dumps(manifest))
    status, output, _ = fimbeam("verify", tmp_path / "data")
    assert status == 1 and fault in output


@pytest.fixture
def evaluate(fimbeam, tmp_path):
    def evaluate(folder, *models, flags=("--json",)):
        words = []
        for number, model in enumerate(models):
            answers = [{"id": line["id"], "completion": model(line)} for line in lines(folder, "test")]
            words += ["--predictions", write_jsonl(tmp_path / f"model{number}.jsonl", answers)]
        status, output, errors = fimbeam("eval", folder, "--results", tmp_path / "results", *words, *flags)
        assert status == 0, errors
        return json.loads(output) if flags else output

    return evaluate


def figures(result):
    return [round(result[name], 2) for name in ("exact_match", "exact_edit", "line_f1", "false_edits")]


def test_eval_scores_the_change_and_not_the_copied_text(evaluate, edits):
    scores = evaluate(
        edits,
        lambda line: line["completion"],
        lambda line: line["after"].replace("\n", "\r\n"),
        lambda line: line["before"],
        lambda line: "",
        lambda line: line["before"] + "stray()\n",
        lambda line: line["after"] + "stray()\n",
    )
    right, bare, copying, silent, stray, both = map(figures, scores["results"])
    assert right == bare == [1, 1, 1, 0]
    assert copying == silent == figures(scores["baseline"]) == [0.2, 0, 0, 0]
    assert stray == [0, 0, 0, 1] and both[:2] == [0, 0] and 0.6 < both[2] < 0.95
    verdicts = [result["against_baseline"]["exact_match"]["verdict"] for result in scores["results"]]
    assert verdicts[:5] == ["better", "better", "unclear", "unclear", "worse"]


def test_the_summary_and_the_page_show_the_baseline(evaluate, edits, tmp_path):
    output = evaluate(edits, lambda line: line["after"] + "<b>stray</b>\n", flags=())
    assert "exact edit  line F1  false edits" in output and "against changing nothing" in output
    [page] = (tmp_path / "results").glob("*.html")
    assert "changing nothing" in page.read_text() and "+&lt;b&gt;stray" in page.read_text()


def test_the_commit_objective_is_scored_on_the_code_after(evaluate, commits):
    scores = evaluate(commits, lambda line: line["text"].partition("<commit_after>")[2])
    assert scores["results"][0]["exact_edit"] == 1 and scores["baseline"]["exact_match"] == 0


def test_without_a_test_the_held_out_commits_are_scored(fimbeam, built, shop):
    folder = built(shop, {"mix.validation": 0.3, "next_edit.template": "zeta1"})
    output = fimbeam("eval", folder, "--predictions", folder / "validation/part-00000.jsonl", "--json")[1]
    scores = json.loads(output)
    assert figures(scores["results"][0]) == [1, 1, 1, 0]
    assert scores["groups"] == len({line["commit"] for line in lines(folder, "validation")})
