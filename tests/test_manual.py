"""Runs the commands in the README and the docs. Those in `console` blocks need a cluster or the corpus."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from fimbeam.pipeline.commands import build
from fimbeam.pipeline.commands.recipe_flags import recipe_from
from fimbeam.pipeline.runners.options import parse_options
from fimbeam.transforms.recipe import KEY_TYPES, Recipe
from tests import needs
from tests.manual import ROOT, blocks
from tests.samples import corpus, python_file, write_files

PAGES = sorted(str(path.relative_to(ROOT)) for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


@pytest.fixture
def home(tmp_path):
    files = {path.removeprefix("src/"): text for (_, path), text in corpus(12).items()}
    write_files(tmp_path / "src", files | {"Box.java": "class Box {\n  int size() { return 1; }\n}\n"})
    write_files(tmp_path, {"january/a.py": python_file(1), "february/a.py": python_file(1)})
    return write_files(tmp_path, {"february/b.py": python_file(2), "clamp.py": python_file(3)})


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def run(script, home):
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=home, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run(home, page):
    run("".join(blocks(page, "sh")), home)


@pytest.mark.parametrize("page", pages_with("bash"))
def test_the_commands_that_need_public_files_run(home, page):
    needs.hub_model("openai-community/gpt2")
    for path in (needs.shared_data("codegen"), *needs.shared_data("benchmarks").iterdir()):
        (home / path.name).symlink_to(path.resolve())
    run("".join(blocks(page, "bash")), home)


@pytest.mark.parametrize("page", pages_with("console"))
def test_the_other_commands_name_what_exists(page):
    targets = (ROOT / "Makefile").read_text() + (ROOT / "cluster/cluster.mk").read_text()
    for line in "".join(blocks(page, "console")).replace("\\\n", " ").splitlines():
        match shlex.split(line, comments=True):
            case ["fimbeam", "build", *words] if "..." not in words:
                build.add_arguments(parser := argparse.ArgumentParser())
                arguments = build.parse(parser, words)
                recipe_from(arguments, {key: getattr(arguments, key) for key, _ in build.FLAGS.values()})
                parse_options(arguments.beam_options).refuse_unknown()
            case ["python", script, *words]:
                source = (ROOT / script).read_text()
                passes_on = "parse_known_args" in source or "sys.argv" in source
                assert passes_on or all(f'"{word}"' in source for word in words if word.startswith("--")), line
            case ["make", target, *_]:
                assert f"\n{target}:" in targets


@pytest.mark.parametrize("page", pages_with("toml"))
def test_the_recipes_are_valid_and_change_something(page):
    for block in blocks(page, "toml"):
        assert Recipe().updated(tomllib.loads(block)) != Recipe()


def test_the_python_examples_run(home):
    subprocess.run([sys.executable, "-c", "".join(blocks("docs/python.md", "python"))], cwd=home, check=True)
    assert (home / "data/manifest.json").exists() and (home / "shards/part-00000.parquet").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_paths_and_recipe_keys_exist(page):
    text = (ROOT / page).read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", text):
        assert ((ROOT / page).parent / target).exists(), target
    for path in re.findall(r"`((?:pipeline|transforms|tests|benchmarks|cluster)/[\w./-]*)`", text):
        assert (ROOT / path).exists(), path
    sections = "|".join({key.partition(".")[0] for key in KEY_TYPES})
    keys = set(re.findall(rf"(?:--set '?|`)((?:{sections})\.\w+)(?![\w(])", text))
    assert {key for key in keys if not key.endswith((".py", ".json", ".model", ".md"))} <= KEY_TYPES.keys()


def test_the_readme_lists_every_page():
    assert all(f"]({page})" in (ROOT / "README.md").read_text() for page in PAGES if page != "README.md")
