"""Runs the commands in the README and the docs. Those in `console` blocks need a cluster or the corpus."""

import argparse
import importlib
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from fimbeam.pipeline.cli import COMMANDS
from fimbeam.pipeline.commands import build
from fimbeam.pipeline.commands.recipe import recipe_from
from fimbeam.pipeline.runners.options import parse_options
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.recipe import KEY_TYPES, Recipe
from tests import needs
from tests.manual import ROOT, blocks, broken_links, fenced, prose, save_named_blocks
from tests.samples import corpus, python_file, write_files

PAGES = sorted(str(path.relative_to(ROOT)) for path in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])

# Runs a script until its parser has taken the arguments, and prints those that it would pass on to a build.
PARSE_ONLY = """
import argparse, json, os, runpy, sys
from unittest.mock import MagicMock

sys.modules |= dict.fromkeys(["torch", "trl", "datasets", "transformers"], MagicMock())
parse = argparse.ArgumentParser.parse_known_args

def stop(parser, strict=False):
    rest = parse(parser)[1]
    if strict and rest:
        parser.error(f"unrecognized arguments: {rest}")
    print(json.dumps(rest))
    sys.exit()

argparse.ArgumentParser.parse_known_args = stop
argparse.ArgumentParser.parse_args = lambda parser, *_: stop(parser, strict=True)
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture
def home(tmp_path):
    files = {path.removeprefix("src/"): text for (_, path), text in corpus(12).items()}
    write_files(tmp_path / "src", files | {"Box.java": "class Box {\n  int size() { return 1; }\n}\n"})
    write_files(tmp_path, {"january/a.py": python_file(1), "february/a.py": python_file(1)})
    return write_files(tmp_path, {"february/b.py": python_file(2), "clamp.py": python_file(3)})


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def run(page, language, home):
    save_named_blocks(page, home)
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    command = ["bash", "-euo", "pipefail", "-c", "".join(blocks(page, language))]
    result = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run(home, page):
    run(page, "sh", home)


@pytest.mark.parametrize("page", pages_with("bash"))
def test_the_commands_that_need_public_files_run(home, page):
    needs.hub_model("openai-community/gpt2")
    for path in (needs.shared_data("codegen"), *needs.shared_data("benchmarks").iterdir()):
        (home / path.name).symlink_to(path.resolve())
    run(page, "bash", home)


def test_a_block_that_names_a_file_is_saved_before_the_commands_run(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\ngrep -q 'x = 1' rules.py\n```\n```python\n# rules.py\nx = 1\n```\n```toml\n# A note.\n```\n"
    )
    run(page, "sh", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"page.md", "rules.py"}


def check_line(line):
    """Checks a command without running it. One that cannot be checked fails."""
    words = shlex.split(line, comments=True)
    if words == ["pip", "freeze", "--exclude", "fimbeam", ">", "constraints.txt"]:
        assert "--constraint constraints.txt" in (ROOT / "Dockerfile").read_text()
        return
    assert not any(re.search(r"\.\.\.|…|^[<>|&]|;$", word) for word in words), f"Write one whole command: {line}"
    match words:
        case []:
            pass
        case ["fimbeam", command, *rest] if command in COMMANDS:
            check_fimbeam(command, rest)
        case ["python", "benchmarks/round_trip.py", documents, scratch, *flags]:
            # It has no parser of its own.
            assert (ROOT / words[1]).is_file()
            check_fimbeam("build", [documents, "-o", scratch, *flags])
        case ["python", script, *rest] if (ROOT / script).is_file():
            check_script(script, rest)
        case ["python", "-m", module, *rest]:
            check_script(f"{module.replace('.', '/')}.py", rest)
        case ["make", target, *variables]:
            makefiles = (ROOT / "Makefile").read_text() + (ROOT / "cluster/cluster.mk").read_text()
            assert f"\n{target}:" in makefiles, line
            assert all("=" in word and f"$({word.partition('=')[0]})" in makefiles for word in variables), line
        case ["pip", "install", package]:
            check_package(package)
        case ["docker", "build", *options, "-t", _, "."]:
            declared = re.findall(r"^ARG (\S+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
            assert options == [word for value in declared for word in ("--build-arg", value)], line
        case _:
            raise AssertionError(f"Nothing checks this line. Correct it, or add a case for it: {line}")


def check_fimbeam(name, words):
    command = importlib.import_module(f"fimbeam.pipeline.commands.{name}")
    command.add_arguments(parser := argparse.ArgumentParser(allow_abbrev=False))
    try:
        arguments = getattr(command, "parse", argparse.ArgumentParser.parse_args)(parser, words)
    except SystemExit:
        raise AssertionError(f"fimbeam {name} refuses {words}") from None
    if name == "build":
        recipe_from(arguments, {key: getattr(arguments, key) for key, *_ in build.FLAGS.values()})
        (options := parse_options(arguments.beam_options)).refuse_unknown()
        assert options.given.get("runner") in (None, "FlinkRunner", "DataflowRunner")
    elif "recipe" in arguments:
        recipe_from(arguments, {})


def check_script(script, words):
    assert re.search(r"\.parse_(known_)?args\(", (ROOT / script).read_text()), f"{script} has no parser to ask."
    command = [sys.executable, "-c", PARSE_ONLY, ROOT / script, *words]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert result.returncode == 0, result.stderr
    if passed_on := json.loads(result.stdout):
        check_fimbeam("build", ["corpus", "-o", "data", *passed_on])


def check_package(package):
    """It is fimbeam with extras that it has, or a version that fimbeam accepts of one of its requirements."""
    if package == "." or package.startswith(".["):
        assert Requirement(f"fimbeam{package[1:]}").extras <= set(
            metadata.metadata("fimbeam").get_all("Provides-Extra")
        )
    else:
        name, _, version = package.partition("==")
        required = map(Requirement, metadata.requires("fimbeam"))
        assert version and any(it.name == name and version in it.specifier for it in required), package


@pytest.mark.parametrize("page", pages_with("console"))
def test_the_other_commands_name_what_exists(page, tmp_path, monkeypatch):
    save_named_blocks(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(page, "console")).replace("\\\n", " ").splitlines():
        check_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "fimbeam biuld src -o data",
        "fimbeam build src",
        "fimbeam build ... -o data",
        "fimbeam build src -o data && fimbeam verify data",
        "fimbeam build src -o data --fim-rate 2",
        "fimbeam build src -o data --set fim.rat=1",
        "fimbeam build src -o data --recipe missing.toml",
        "fimbeam build src -o data --runner SparkRunner",
        "fimbeam build src -o data --runner FlinkRunner --flink_mister localhost:8081",
        "fimbeam verify data --full",
        "fimbeam tokenizer show --set tokenizer.famly=glm",
        "python benchmarks/missing.py",
        "python benchmarks/grammar.py CORPUS --half both",
        "python benchmarks/grammar.py CORPUS --tokenizer gpt2",
        "python benchmarks/flink_faults.py CORPUS --tokeniser gpt2",
        "python benchmarks/round_trip.py curated scratch --tokeniser gpt2",
        "python benchmarks/round_trip.py curated",
        "python setup.py install",
        "make tests",
        "make benchmark CORPSE=corpus",
        "pip install .[azure]",
        "pip install tree-sitter-go==0.1.0",
        "docker build --build-arg PYTHON=3.11 -t IMAGE .",
        "cargo build",
    ],
)
def test_a_wrong_command_is_noticed(line):
    with pytest.raises((AssertionError, RequestError)):
        check_line(line)


@pytest.mark.parametrize("page", PAGES)
def test_no_block_escapes_the_tests_by_its_fence(page):
    assert {language for language, _ in fenced(page)} <= {"sh", "bash", "console", "toml", "python", "json", "text"}
    assert "```" not in prose(page)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_the_recipes_are_valid_and_change_something(page, tmp_path, monkeypatch):
    # As a file beside the page's other files, which its `[[steps]]` may name.
    save_named_blocks(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "toml"):
        (path := tmp_path / "this block.toml").write_text(block)
        assert Recipe.from_file(path) != Recipe()


def test_the_python_examples_run(home):
    subprocess.run([sys.executable, "-c", "".join(blocks("docs/python.md", "python"))], cwd=home, check=True)
    assert (home / "data/manifest.json").exists() and (home / "shards/part-00000.parquet").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert not broken_links(page)


def test_a_wrong_link_is_noticed(tmp_path):
    links = ["#a-title", "b.md#the-fimrate-key", "b.md#again-1", "#absent", "b.md#comment", "c.md"]
    write_files(tmp_path, {"b.md": "## The `fim.rate` key\n## Again\n## Again\n```sh\n# comment\n```\n"})
    (page := tmp_path / "a.md").write_text("# A title\n" + " ".join(f"[text]({link})" for link in links))
    assert broken_links(page) == links[3:]


@pytest.mark.parametrize("page", PAGES)
def test_paths_and_recipe_keys_exist(page):
    text = (ROOT / page).read_text()
    for path in re.findall(r"`(?:python )?((?:pipeline|transforms|tests|benchmarks|cluster|docs)/[\w./-]*)[` ]", text):
        assert (ROOT / path).exists(), path
    sections = "|".join({key.partition(".")[0] for key in KEY_TYPES})
    keys = set(re.findall(rf"(?:--set '?|`)((?:{sections})\.\w+)(?![\w(])", text))
    unknown = {key for key in keys if not key.endswith((".py", ".json", ".model", ".md"))} - KEY_TYPES.keys()
    assert not unknown


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page for page in PAGES if page != "README.md" and f"]({page})" not in readme]


def test_the_generated_pages_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text() == text, f"{path.relative_to(ROOT)} is stale. Run: python docs/generate.py"
