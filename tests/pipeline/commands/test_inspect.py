import re
import shutil
import subprocess
import sys

import pytest

from fimbeam.pipeline import Dataset, build
from tests.built import records
from tests.samples import rows_of, write_jsonl

CUT = {"output.formats": ["tfrecord"], "pack.mode": "concatenate", "fim.completion_mask": True, "fim.spm_rate": 0.5}


def headings(output):
    return [line for line in output.splitlines() if line and not line.startswith(("│", "=="))]


@pytest.fixture
def built(tmp_path, toy_recipe):
    def run(documents, settings=()):
        source = write_jsonl(tmp_path / "rows.jsonl", rows_of(documents))
        build(source, tmp_path / "out", toy_recipe.updated({"run.skip": ["all"], **dict(settings)}))
        return tmp_path / "out"

    return run


def test_every_kind_of_data_set_shows_every_kept_file(fimbeam, any_data_set):
    status, output, _ = fimbeam("inspect", any_data_set, "-n", 0)
    kept = {f"{row['repo']}/{row['path']}" for row in records(any_data_set, "index") if row["split"] == "train"}
    assert (status, {line.split()[0] for line in headings(output)}) == (0, kept)
    assert "return" in output


def test_an_example_is_told_apart_with_and_without_colour(fimbeam, built):
    folder = built({("r", "a.py"): "\nx = '<fim_middle>'\n\n"}, {"fim.rate": 1, "fim.spm_rate": 0, "fim.spans": "line"})
    tokens = len(Dataset(folder)[0]["input_ids"])
    assert fimbeam("inspect", folder)[1].splitlines() == [
        f"== train row 0  train/part-00000.parquet row 0, {tokens} tokens, 1 example",
        "",
        f"r/a.py  python, bytes 0 to 21, psm, line span, {tokens} tokens",
        "│ ⟦<fim_prefix>⟧",
        "│ ⟦<fim_suffix>⟧",
        "│ ⟦<fim_middle>⟧⟪x = '<fim_middle>'",
        "│ ⟫⟦<|endoftext|>⟧",
        "",
    ]
    coloured = fimbeam("inspect", folder, "--color", "always")[1]
    assert "│ \x1b[1;35m<fim_middle>\x1b[0m\x1b[30;42mx = '<fim_middle>'\x1b[0m\n" in coloured


def test_nothing_from_outside_steers_the_terminal(fimbeam, built):
    name, text = "\x1b]0;x\x07[bold]\n== \u202e", "a = '\x1b[2J\x9b\x08[red]b[/red]'\n== train row 9\n"
    folder = built({(name, f"{name}.py"): text, (name, f"{name}2.py"): ""}, {"fim.rate": 0})
    for words in ([], ["--rejected"], ["--file", "*.py"]):
        output = fimbeam("inspect", folder, *words)[1]
        assert r"\x1b]0;x\x07[bold]\n== \u202e" in output and output.replace("\n", "").isprintable()
    assert "│ a = '\\x1b[2J\\x9b\\x08[red]b[/red]'\n│ == train row 9\n" in fimbeam("inspect", folder)[1]


def test_a_cut_example_is_shown_whole_from_any_of_its_rows(fimbeam, data_set):
    folder = data_set(CUT)
    everything = fimbeam("inspect", folder, "-n", 0, "--full")[1]
    cut = re.findall(r"^.*cut across rows (\d+) to (\d+)\n((?:│.*\n)+)", everything, re.MULTILINE)
    assert len(cut) > 10
    for first, last, text in cut[:3] + cut[-2:]:
        assert all(text in fimbeam("inspect", folder, "--row", row, "--full")[1] for row in (first, last))
    layouts = Dataset(folder).manifest["counts"]["layouts"]
    assert len(headings(everything)) == sum(layouts.values())


@pytest.mark.parametrize("settings", [(), CUT], ids=["parquet", "tfrecord"])
def test_filters_give_all_the_examples_that_pass_and_no_others(fimbeam, data_set, settings):
    def shown(*words):
        return headings(fimbeam("inspect", data_set(settings), "-n", 0, *words)[1])

    everything = shown()
    for words, mark in {
        ("--language", "MD"): "markdown",
        ("--span", "node"): "node span",
        ("--span", "plain"): "plain",
        ("--path", "repo1"): "repo1/",
        ("--path", "src/m1*.py"): "src/m1",
        ("--path", "docs/[id].md"): "[id]",
        ("--path", "/home/me/repo2/src/M2.py"): "m2.py",
    }.items():
        assert shown(*words) == [line for line in everything if mark in line] != []
    assert shown("--language", "markdown", "--path", "repo1")[0].startswith("Nothing in the train split matches")


def test_rejects_are_listed_by_reason(fimbeam, data_set):
    assert fimbeam("inspect", data_set(), "--rejected", "-n", 1)[1].splitlines() == [
        "duplicate  2",
        "  z/a.py: same as repo0/src/m0.py",
        "  … and 1 more",
        "empty  1",
        "  z/empty.py",
    ]
    assert fimbeam("inspect", data_set(), "--rejected", "empty")[1] == "empty  1\n  z/empty.py\n"
    assert fimbeam("inspect", data_set(), "--rejected", "--path", "b.py")[1].startswith("duplicate  1\n  z/b.py")


def test_what_happened_to_a_file(fimbeam, data_set, kept_files):
    def answer(path):
        return fimbeam("inspect", data_set(), "--file", path)[1].splitlines()

    assert answer("z/a.py") == ["z/a.py  rejected: duplicate: same as repo0/src/m0.py"]
    assert answer("lost.py")[0].startswith("No file named lost.py was read")
    assert answer("m0.py")[-2:] == ["  kept instead of z/a.py (duplicate)", "  kept instead of z/b.py (duplicate)"]
    title, *places = answer("m5.py")
    size = len(kept_files["repo1", "src/m5.py"].encode())
    assert title.startswith(f"repo1/src/m5.py  kept in train, python, {size:,} bytes")
    assert "bytes 0 to" in places[0] and f" to {size:,}, " in places[-1]
    row, facts = re.fullmatch(r"  train row (\d+): (.*)", places[1]).groups()
    assert f"repo1/src/m5.py  python, {facts}" in fimbeam("inspect", data_set(), "--row", row)[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--language", "cobol"], "no language 'cobol'. It has: markdown, python"),
        (["--rejected", "ugly"], "It has: duplicate, empty"),
        (["--span", "nodes"], "no span kind or layout"),
        (["--split", "validation"], "It has: train"),
        (["--row", 10**30], "numbered from 0"),
        (["-n", -1], "0 or more"),
        (["--rejected", "--row", 0], "--row does not apply to --rejected"),
    ],
)
def test_a_wrong_request_says_what_is_possible(fimbeam, data_set, words, message):
    status, _, error = fimbeam("inspect", data_set(), *words)
    assert status == 2 and message in error


@pytest.mark.parametrize("name", ["train/part-00000.parquet", "index/part-00000.parquet"])
def test_a_damaged_file_is_named(fimbeam, data_set, tmp_path, name):
    (shutil.copytree(data_set(), tmp_path / "copy") / name).write_bytes(b"PAR1")
    status, _, error = fimbeam("inspect", tmp_path / "copy")
    assert status == 1 and f"{name} cannot be read" in error


def test_looking_imports_nothing_slow(data_set):
    script = f"""
import sys
from fimbeam.pipeline.cli import main
assert main(["inspect", {str(data_set())!r}]) == main(["verify", {str(data_set())!r}]) == 0
assert not sys.modules.keys() & {{"apache_beam", "transformers", "gigatoken", "tree_sitter", "jinja2"}}
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
