import json
from collections import Counter

import pytest

from tests.samples import write, write_jsonl


@pytest.fixture
def right(held_out):
    return [{"id": line["id"], "completion": line["completion"]} for line in held_out]


def test_the_test_is_scored_before_the_validation_and_resampled_by_commit(evaluate, held_out, tmp_path):
    scores = json.loads(evaluate("--predictions", write_jsonl(tmp_path / "own.jsonl", held_out), "--json")[1])
    commits = {line["commit"] for line in held_out}
    assert (scores["split"], scores["resampled_by"], scores["groups"]) == ("test", "commit", len(commits))


def test_files_are_scored_in_order_and_compared_with_the_first(results, held_out, right, tmp_path, monkeypatch):
    monkeypatch.setattr("fimbeam.pipeline.evaluation.comparison.FEWEST_GROUPS", 6)
    silent = write_jsonl(tmp_path / "silent.jsonl", [line | {"completion": "", "stopped": True} for line in right])
    first, second = results("--predictions", silent, "--predictions", write_jsonl(tmp_path / "right.jsonl", right))
    kinds = Counter(line["kind"] for line in held_out)
    empty = kinds["empty"] / len(held_out)
    assert 0 < empty < 1
    metrics = ("name", "exact_match", "characters_saved", "stopped", "rightly_empty")
    assert [first[name] for name in metrics] == [str(silent), empty, 0, 1, 1]
    assert [second[name] for name in metrics] == [str(tmp_path / "right.jsonl"), 1, 1, None, 1]
    by_kind = {kind: (figures["examples"], figures["exact_match"]) for kind, figures in first["by_kind"].items()}
    assert by_kind == {kind: (count, kind == "empty") for kind, count in kinds.items()}
    languages = Counter(line["language"] for line in held_out)
    assert {name: figures["examples"] for name, figures in first["by_language"].items()} == languages
    assert first["comparison"] is None and second["comparison"]["against"] == str(silent)
    difference, (low, high), verdict = second["comparison"]["exact_match"].values()
    assert (difference, verdict) == (pytest.approx(1 - empty), "better") and 0.4 < low < difference < high <= 1


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n \n"), ("utf-8", "\r")]
)
def test_a_file_is_read_however_it_was_saved(results, right, tmp_path, encoding, line_end):
    extra = {"score": float("nan"), "note": "größe\u2028"}
    text = line_end.join(json.dumps(extra | line, ensure_ascii=False) for line in reversed(right))
    [result] = results("--predictions", write(tmp_path / "saved.jsonl", text.encode(encoding)))
    assert (result["examples"], result["exact_match"]) == (len(right), 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[0]], "repeats 1 id ('{id}')"),
        (lambda lines: lines[1:], "lacks 1 id ('{id}')"),
        (lambda lines: [*lines, {"id": "\x1b[2J", "completion": ""}], r"has 1 id ('\x1b[2J') that test/ lacks"),
        (lambda lines: [lines[0], lines[1] | {"completion": None}], "Line 2 of {path} is no prediction (its comp"),
        (lambda lines: [{"id": "a", "text": ""}], "missing required field `completion`"),
        (lambda lines: [lines], "Line 1 of {path} is no prediction (Expected `object`, got `array`)"),
    ],
)
def test_a_wrong_file_is_refused(evaluate, right, tmp_path, change, message):
    path = write_jsonl(tmp_path / "wrong.jsonl", change(right))
    status, output, errors = evaluate("--predictions", path)
    assert (status, output) == (2, "") and message.format(id=right[0]["id"], path=path) in errors
    assert not (tmp_path / "results").exists()


def test_an_example_with_no_text_form_may_be_missing(results, right, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "fimbeam.transforms.objectives.text_form.TextForm.texts",
        lambda self, example: None if example.id == right[0]["id"] else {},
    )
    whole, lacking = write_jsonl(tmp_path / "whole", right), write_jsonl(tmp_path / "lacking", right[1:])
    both = results("--predictions", whole, "--predictions", lacking)
    assert [(it["examples"], it["unanswered"]) for it in both] == [(len(right) - 1, 0), (len(right) - 1, 1)]
    assert both[1]["notes"] == [
        f"Left out for every model: 1 example with no text form, and so no answer from {lacking}."
    ]


@pytest.mark.parametrize("answered", [3, None])
def test_limit_scores_the_first_examples(results, right, tmp_path, answered):
    lines = right[:3] + [line | {"completion": "wrong"} for line in right[3:answered]]
    [result] = results("--predictions", write_jsonl(tmp_path / "some.jsonl", lines), "--limit", 3)
    assert (result["examples"], result["exact_match"]) == (3, 1)


def test_the_prompts_are_those_of_the_json_lines_without_the_answers(fimbeam, folder, held_out, tmp_path):
    path = tmp_path / "prompts.jsonl"
    status, output, _ = fimbeam("eval", folder, "--prompts", path)
    assert (status, output) == (0, f"Wrote {len(held_out)} prompts to {path}. Allow 41 tokens an answer.\n")
    keys = ("id", "prompt", "prompt_ids", "prefix", "suffix", "repo", "path", "language")
    assert list(map(json.loads, path.read_bytes().splitlines())) == [{key: it[key] for key in keys} for it in held_out]
