"""Runs the commands in the README and the docs. Those in `console` blocks need a hub, a cluster or the corpus."""

import os
import re
import subprocess
import sys

import pytest

from fimbeam.transforms.recipe import KEY_TYPES
from tests.manual import ROOT, blocks
from tests.samples import corpus, write_tree

PAGES = sorted(str(path.relative_to(ROOT)) for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


@pytest.fixture
def home(tmp_path):
    write_tree(tmp_path, {("src", path.removeprefix("src/")): text for (_, path), text in corpus(12).items()})
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_commands_run(home, page):
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    script = "".join(blocks(page, "sh"))
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=home, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_the_python_examples_run(home):
    subprocess.run([sys.executable, "-c", "".join(blocks("docs/python.md", "python"))], cwd=home, check=True)
    assert (home / "data/manifest.json").exists() and (home / "shards/part-00000.parquet").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_and_recipe_keys_exist(page):
    text = (ROOT / page).read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", text):
        assert ((ROOT / page).parent / target).exists(), target
    sections = "|".join({key.partition(".")[0] for key in KEY_TYPES})
    keys = set(re.findall(rf"(?:--set '?|`)((?:{sections})\.\w+)(?![\w(])", text))
    assert {key for key in keys if not key.endswith((".py", ".json", ".model", ".md"))} <= KEY_TYPES.keys()


def test_the_readme_lists_every_page():
    assert all(f"]({page})" in (ROOT / "README.md").read_text() for page in PAGES if page != "README.md")
