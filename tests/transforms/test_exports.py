import pickle
import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.testing import test_pipeline
from apache_beam.testing.util import assert_that, equal_to

from fimbeam import pipeline, transforms
from fimbeam.transforms import (
    Deduplicate,
    FilterCode,
    MakeExamples,
    PackRows,
    ParseCode,
    ReadCode,
    Reject,
    ScrubCode,
    WriteRows,
)
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.engine.job import RunStage
from fimbeam.transforms.objectives.encode import Encode
from tests.built import examples
from tests.samples import corpus, python_file, write_tree


def test_a_users_pipeline_writes_the_shard_that_build_does(tmp_path, toy_recipe):
    extra = {
        ("repo9", "copy.py"): python_file(0, 1),
        ("repo9", "broken.py"): "def broken(:\n    )))\n" * 5,
        ("repo9", "mail.py"): python_file(99) + "# jane.doe" + "@gmail.com\n",
    }
    repos, work = write_tree(tmp_path / "src", corpus(12) | extra), tmp_path / "work"
    recipe = toy_recipe.updated({"output.shard_bytes": 1 << 20})
    with test_pipeline.TestPipeline(runner="FnApiRunner") as root:
        curated = root | ReadCode(repos) | FilterCode() | ScrubCode() | ParseCode() | Deduplicate(work)
        reasons = curated | beam.FlatMap(lambda record: [record.reason] if isinstance(record, Reject) else [])
        assert_that(reasons, equal_to(["duplicate", "syntax"]))
        _ = curated | MakeExamples(work, recipe) | PackRows(work, recipe) | WriteRows(tmp_path / "mine", recipe)
    pipeline.build(repos, tmp_path / "built", recipe)
    name = "part-00000.parquet"
    assert (tmp_path / "mine" / name).read_bytes() == (tmp_path / "built/train" / name).read_bytes()


RULES = """
from dataclasses import replace

class Review:
    def batch(self, documents):
        return [replace(it, text=it.text + "# Reviewed.\\n").scored(number=int(it.path[5:-3])) for it in documents]
"""


def test_build_and_the_transforms_give_the_same_examples_from_the_same_steps(tmp_path, toy_recipe, monkeypatch):
    (tmp_path / "rules.py").write_text(RULES)
    settings = {"steps": [{"use": f"{tmp_path}/rules.py:Review"}], "select.min_scores": {"number": 3}, "mix.epochs": 2}
    repos, recipe, work = write_tree(tmp_path / "src", corpus(12)), toy_recipe.updated(settings), tmp_path / "work"
    ran = []
    timing, run = Tally.timing, RunStage.process
    monkeypatch.setattr(Tally, "timing", lambda tally, name: ran.append(name) or timing(tally, name))
    monkeypatch.setattr(
        RunStage, "process", lambda it, group: ran.append(type(it.stage)) or (yield from run(it, group))
    )

    def check_steps():
        known = ["select", "quality", "rules.py:Review", "min_scores", "scrub", "parse", "dedup", Encode]
        assert [step for step in dict.fromkeys(ran) if step in known] == known
        ran.clear()

    assert pipeline.build(repos, tmp_path / "built", recipe, workers=1)["counts"]["rejected"] == {"low_score": 3}
    check_steps()
    built = [example.input_ids.tolist() for example in examples(tmp_path / "built")]
    with test_pipeline.TestPipeline(runner="FnApiRunner") as root:
        curated = root | ReadCode(repos) | FilterCode(recipe) | ScrubCode(recipe) | ParseCode(recipe)
        made = curated | Deduplicate(work, recipe) | MakeExamples(work, recipe)
        found = made | beam.FlatMap(lambda it: [it.reason] if isinstance(it, Reject) else it["input_ids"].to_pylist())
        assert_that(found, equal_to([*built, *["low_score"] * 3]))
        types = made | beam.FlatMap(lambda it: [] if isinstance(it, Reject) else [str(it["input_ids"].type)])
        assert_that(types | beam.Distinct(), equal_to(["list<item: int32>"]), label="types")
    check_steps()


def test_the_dofn_that_build_runs_is_pickled_without_the_vocabulary(tmp_path, toy_recipe, monkeypatch):
    pickled = []
    finish = RunStage.finish_bundle

    def finish_and_pickle(dofn):
        yield from finish(dofn)
        if isinstance(dofn.stage, Encode):
            pickled.append(pickle.dumps(dofn.stage))

    monkeypatch.setattr(RunStage, "finish_bundle", finish_and_pickle)
    pipeline.build(write_tree(tmp_path / "src", corpus(2)), tmp_path / "out", toy_recipe, workers=1)
    (after_use,) = pickled
    assert "Ġreturn".encode() not in after_use and len(after_use) < 3000


@pytest.mark.parametrize("package", [pipeline, transforms])
def test_every_export_exists(package):
    assert all(getattr(package, name).__name__ == name for name in package.__all__)


def test_reading_does_not_import_beam():
    code = (
        "import sys; from fimbeam.pipeline import Dataset, Recipe, load_tokenizer; print('apache_beam' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
