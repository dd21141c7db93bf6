import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from fimbeam.pipeline.output.folder import Folder
from fimbeam.transforms import storage
from tests.memory_store import install
from tests.samples import write_jsonl

HOSTILE = "</pre><script>alert(1)</script>\x1b[2J\ud800"


@pytest.fixture
def answers(held_out, tmp_path):
    """Writes a file that has these completions for the first examples, and is right about the others."""

    def written(name, *first):
        completions = [*first, *(line["completion"] for line in held_out[len(first) :])]
        lines = [{"id": line["id"], "completion": text} for line, text in zip(held_out, completions, strict=True)]
        return write_jsonl(tmp_path / name, lines)

    return written


def test_the_summary(evaluate, answers, held_out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers("a", "@"), answers("b\x1b")
    status, output, errors = evaluate("--predictions", "a", "--predictions", "b\x1b", "--limit", 1)
    assert (status, errors) == (0, "")
    kind = held_out[0]["kind"]
    last_columns = "- - {}" if kind == "empty" else "{} - -"
    assert [" ".join(line.split()) for line in output.splitlines()[:-1]] == [
        "Scored 1 example of test/, from 1 commit.",
        "",
        "exact first line similarity saved stops rightly empty",
        "1 a 0.0% 0.0% 0.0% " + last_columns.format("0.0%"),
        r"2 b\x1b 100.0% 100.0% 100.0% " + last_columns.format("100.0%"),
        "",
        "exact match examples model 1 model 2",
        f"kind {kind} 1 0.0% 100.0%",
        "language python 1 0.0% 100.0%",
        "",
        r"b\x1b has +100.0 points of exact match against a. There is no telling whether that is real: "
        "it takes 20 commits, and the examples come from 1.",
    ]


def test_the_page_shows_where_the_models_differ_and_keeps_text_as_text(evaluate, answers, held_out):
    first, second = answers("<b>.jsonl", "same", "x" * 10**6, HOSTILE), answers("other", "same", "y")
    _, output, _ = evaluate("--predictions", first, "--predictions", second, "--json")
    html = Path(json.loads(output)["page"]).read_text()
    page = BeautifulSoup(html, "html.parser")
    assert [it.text.split()[-1] for it in page.select("figcaption small")] == [held_out[2]["id"], held_out[1]["id"]]
    name, verdict, _ = (cell.find(string=True) for cell in page.select("figure td")[:3])
    assert (name, verdict) == (str(first), "wrong")
    assert page.select_one("figure td pre").text == r"</pre><script>alert(1)</script>\x1b[2J\ud800"
    assert not page.select("script") and len(html) < 20_000


def test_the_results_lie_in_the_data_set_and_do_not_disturb_it(fimbeam, folder, answers, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "data")
    status, output, _ = fimbeam("eval", copy, "--predictions", answers("a"), "--json")
    assert status == 0 and Path(json.loads(output)["page"]).parent == copy / "eval"
    assert (copy / "eval/.gitignore").read_text() == "*\n"
    assert fimbeam("verify", copy)[0] == 0
    manifest = json.loads((copy / "manifest.json").read_text())
    assert [Folder(str(copy)).current(overwrite) for overwrite in (False, True)] == [manifest, manifest]


def test_a_data_set_in_a_store_needs_a_local_folder_for_its_results(fimbeam, folder, answers, tmp_path, monkeypatch):
    install(monkeypatch)
    for path in filter(Path.is_file, folder.rglob("*")):
        storage.write(f"s3://bucket/data/{path.relative_to(folder)}", path.read_bytes())
    words = ["eval", "s3://bucket/data", "--predictions", answers("a"), "--json"]
    status, _, errors = fimbeam(*words)
    assert status == 2 and "Name a local folder with --results" in errors
    assert json.loads(fimbeam(*words, "--results", tmp_path)[1])["results"][0]["exact_match"] == 1


def test_a_folder_of_the_users_own_gets_no_gitignore(results, answers, tmp_path):
    results("--predictions", answers("a"), "--results", tmp_path)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == ["", ".html"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name what to score"),
        (["--predictions", "absent"], "Cannot read absent: No such file"),
        (["--predictions", ""], "--predictions is empty"),
        (["--predictions", "a", "--limit", 0], "--limit must be 1 or more"),
        (["--predictions", "a", "--concurrency", 2], "--concurrency applies only to --server"),
        (["--server", "a", "--timeout", "nan"], "--timeout must be more than 0"),
        (["--predictions", "a", "--prompts", "b"], "--prompts scores nothing"),
        (["--predictions", "a", "--results", "a/results"], "Cannot write to a/results"),
        (["--model", "a"], 'run: pip install ".[eval]"'),
    ],
)
def test_a_wrong_request(evaluate, answers, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(answers("a").parent)
    monkeypatch.setitem(sys.modules, "torch", None)
    status, output, errors = evaluate(*words)
    assert (status, output) == (2, "") and message in errors
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_it_imports_neither_beam_nor_a_models_libraries(folder, answers, tmp_path):
    words = ["eval", folder, "--predictions", answers("a"), "--results", tmp_path]
    command = [sys.executable, "-X", "importtime", "-m", "fimbeam.pipeline", *words]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "rapidfuzz" in imported and not imported & {"apache_beam", "torch", "transformers"}
