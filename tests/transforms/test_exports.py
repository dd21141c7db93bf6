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


@pytest.mark.parametrize("package", [pipeline, transforms])
def test_every_export_exists(package):
    assert all(getattr(package, name).__name__ == name for name in package.__all__)


def test_reading_does_not_import_beam():
    code = (
        "import sys; from fimbeam.pipeline import Dataset, Recipe, load_tokenizer; print('apache_beam' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
