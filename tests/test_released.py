"""What users kept from 1.0.0 works unchanged. `fixtures/release-1.0.0` is as it was released: never write it again."""

import subprocess
import sys
import tomllib
from dataclasses import replace

from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.request import checked_request
from fimbeam.transforms import Document
from fimbeam.transforms.read.inputs import Glimpse
from tests.manual import ROOT
from tests.samples import corpus, write_tree

RELEASED = ROOT / "tests/fixtures/release-1.0.0"


def test_the_recipe_that_it_printed_is_still_the_default(tmp_path, toy_tokenizer):
    recipe = Recipe.from_file(RELEASED / "recipe.toml")
    assert recipe == Recipe()
    repos = write_tree(tmp_path / "src", corpus(4))
    assert build(repos, tmp_path / "out", recipe.updated({"tokenizer.name": toy_tokenizer}))["counts"]["kept"] == 4


def test_the_programs_of_its_manual_run(tmp_path):
    write_tree(tmp_path / "src", corpus(8))
    printed = subprocess.check_output([sys.executable, RELEASED / "programs.txt"], cwd=tmp_path, text=True)
    assert "def " in printed and (tmp_path / "shards/part-00000.parquet").exists()


def test_a_data_set_that_it_built_counts_as_built(monkeypatch):
    """The digest is the one that 1.0.0 gave this request."""
    monkeypatch.setattr("fimbeam.pipeline.request.check_input", lambda *_: Glimpse(set(), 0))
    written = tomllib.loads((RELEASED / "recipe.toml").read_text())
    recipe = Recipe().updated({"fim.rate": 1, "select.languages": ["go"]})
    assert checked_request(["/code"], "/data", recipe).digest(123, written) == "a11a3fbdd8db2ec676252dac746afb67"
    with_a_new_key = recipe.updated({"read.keep_columns": ["score"]})
    assert (
        replace(checked_request(["/code"], "/data", recipe), recipe=with_a_new_key).digest(123, written)
        != "a11a3fbdd8db2ec676252dac746afb67"
    )


def test_documents_keep_their_order_of_fields_and_can_be_hashed():
    document = Document("repo", "path", "text", "go", "MIT", 3, "what it does", 1, True, b"", "train")
    assert (document.stars, document.split, len({document, document.scored(a=1), document})) == (3, "train", 2)


def test_every_entry_of_a_recipe_without_steps_is_a_section():
    assert all(isinstance(section, dict) for section in Recipe().to_dict().values())
