import argparse
import json
import os
import pty
import re
import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest

from fimbeam.pipeline import Recipe
from fimbeam.pipeline.cli import main
from fimbeam.pipeline.commands import build
from fimbeam.transforms.recipe import KEY_TYPES
from tests.samples import corpus, write_tree


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tree(tmp_path, {("src", path): text for (_, path), text in corpus(6).items()} | {("src", "empty.py"): ""})
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_the_printed_recipe_is_the_default_and_has_every_key(run, tmp_path):
    status, printed, _ = run("recipe")
    (tmp_path / "recipe.toml").write_bytes(b"\xef\xbb\xbf" + printed.replace("\n", "\r\n").encode())
    assert (status, Recipe.from_file("recipe.toml")) == (0, Recipe())
    printed_keys = {f"{section}.{key}" for section, keys in tomllib.loads(printed).items() for key in keys}
    assert printed_keys == KEY_TYPES.keys() - {"steps"} and "[[steps]]" in printed


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("fim.rate=.25", 0.25),
        ("fim.rate = 1", 1),
        ("pack.pad=True", True),
        ("pack.mode=Single", "single"),
        ("fim.spans=node", "node"),
        ("fim.spans=node=3,line=1", {"node": 3, "line": 1}),
        ("fim.spans={node = 3}", {"node": 3}),
        ("run.skip=Dedup, scrub", ["dedup", "scrub"]),
        ("select.languages=c#,c++", ["c#", "c++"]),
        ("tokenizer.name=2024", "2024"),
        ("tokenizer.name=True", "True"),
        ("tokenizer.roles.end=[END]", {"end": "[END]"}),
        ("mix.input_weights.a.jsonl=2", {"a.jsonl": 2}),
    ],
)
def test_set_takes_values_as_people_type_them(run, assignment, value):
    section, key = assignment.split("=")[0].strip().split(".")[:2]
    assert tomllib.loads(run("recipe", "--set", assignment)[1])[section][key] == value


def test_flags_win_over_the_file_and_the_summary_tells_the_story(run, tmp_path, toy_tokenizer):
    (tmp_path / "recipe.toml").write_text("[fim]\nrate = 0.1\n[run]\nseed = 5\n[mix]\nepochs = 9\n")
    words = ["--recipe", "recipe.toml", "--fim-rate", "1", "--set", "mix.epochs=2", "--tokenizer", toy_tokenizer]
    status, printed, progress = run("build", "--runner", "DirectRunner", "src", "-o", "out", *words, "--timings")
    recipe = json.loads((tmp_path / "out/manifest.json").read_text())["recipe"]
    assert (status, recipe["fim"]["rate"], recipe["run"]["seed"], recipe["mix"]["epochs"]) == (0, 1, 5, 2)
    summary = " ".join(printed.split())
    for fact in (
        "files read 7 kept 6",
        "rejected 1 empty 1",
        "in 12 examples",
        "FIM rate 100.0%",
        "fill of the rows",
        " parse ",
    ):
        assert fact in summary
    steps = ("Listing", "Curating", "Listing again", "Deduplicating", "Choosing", "Encoding", "Writing")
    assert progress.splitlines() == [f"{step} ..." for step in steps]
    assert "Nothing was done" in run("build", "src", "-o", "out", *words)[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere", "nowhere"),
        ("src --fim-rate 2", "fim.rate cannot be 2"),
        ("src --fim-rate nan", "fim.rate cannot be nan"),
        ("src --format csv", "Any of parquet, megatron"),
        ("src --skip parse", "any of quality, grammar"),
        ("src --objective bert", "Choose one of fim, completion, causal"),
        ("src --sequence-length 3", "sequence_length cannot be 3"),
        ("src --seed 99999999999999999999", "run.seed cannot be"),
        ("src -o caf\udce9", "is not UTF-8"),
        ("src --workers 0", "1 or more"),
        ("src --set fim.rat=1", "Did you mean fim.rate?"),
        ("src --set seed=1", "Did you mean run.seed?"),
        ("src --set fim.rate", "SECTION.KEY=VALUE"),
        ("src --set fim.spans=nodes", "Choose one or more of"),
        ("src --recipe nothing.toml", "Cannot read the recipe"),
        ("src --recipe src/src/m0.py", "not valid TOML"),
        ("src --tokenizer src/empty.py", "src/empty.py"),
        ("src --objective mlm --format megatron", "ids alone"),
        ("src --objective glm --set pack.mode=concatenate", "cannot be cut"),
        ("src --set tokenizer.family=wordpiece", "cannot be trained"),
        ("src --set tokenizer.family=tree", "--objective causal"),
        ("src --skip dedup --set dedup.against=old", "needs the dedup stage"),
        ("src --fim_rate 1", "knows --fim_rate. Did you mean --fim-rate?"),
        ("src --sequence_length=8", "knows --sequence_length. Did you mean --sequence-length?"),
        ("src --dry-run --outpt=x", "Did you mean --output?"),
        ("src --runn Flink", "Did you mean --runner?"),
        ("src -o src", "both an input and the output"),
        ("src -o src/empty.py", "as the output folder"),
    ],
)
def test_a_wrong_request_is_status_2_with_advice_and_nothing_written(run, tmp_path, words, message):
    status, printed, error = run("build", "-o", "out", *words.split())
    assert (status, printed, message in error, error.count("\n")) == (2, "", True, 1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "beam"),
    [
        ("--no_auth src", "--no_auth"),
        ("--no_use_public_ips src", "--no_use_public_ips"),
        ("--parallelism 2 src", "--parallelism=2"),
        ("--update_compatibility_version 2.70 src", "--update_compatibility_version=2.70"),
        ("--max_bundle_size 5 src", "--max_bundle_size=5"),
    ],
)
def test_an_input_may_follow_one_of_beams_options(words, beam):
    build.add_arguments(parser := argparse.ArgumentParser())
    arguments = build.parse(parser, ["--output", "out", *words.split()])
    assert (arguments.inputs, arguments.beam_options) == (["src"], [beam])


def test_no_flag_in_the_help_goes_to_beam():
    build.add_arguments(parser := argparse.ArgumentParser())
    listed = re.findall(r"^  (?:-\w.*?, )?(--[\w-]+)", parser.format_help(), re.MULTILINE)
    assert sorted(build.parse(parser, ["src", "-o", "out"]).own_flags) == sorted(listed)


@pytest.mark.parametrize("command", [[], ["build"], ["inspect"], ["verify"], ["tokenizer"], ["recipe"]])
def test_help_imports_nothing_slow(command):
    words = [sys.executable, "-X", "importtime", "-m", "fimbeam.pipeline", *command, "--help"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "usage: fimbeam" in result.stdout
    assert not {line.split("|")[-1].strip() for line in result.stderr.splitlines()} & {"apache_beam", "transformers"}


def test_a_terminal_gets_a_bar_beside_a_users_own_modules(run, tmp_path, toy_tokenizer):
    for name in ("pipeline", "transforms"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('not fimbeam')")
    ours, theirs = pty.openpty()
    words = ["build", "src", "-o", "out", "--tokenizer", toy_tokenizer, "--workers=2", "--set=read.batch_bytes=4096"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [sys.executable, "-m", "fimbeam.pipeline", *words], stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert (process.returncode, b"Curating" in shown, "━".encode() in shown) == (0, True, True)
