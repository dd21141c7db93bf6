"""A newcomer's change, made to a copy of the source: a stage, a document field and a column of the rows."""

import os
import shutil
import subprocess
import sys

from fimbeam.pipeline import Dataset
from tests.built import records
from tests.manual import ROOT
from tests.samples import corpus, rows_of, write_jsonl

NEW_FILES = {
    "transforms/retire/__init__.py": """
from dataclasses import dataclass

from fimbeam.transforms.staging.part import PARTS, Drop


@dataclass(frozen=True)
class RetireOldCode:
    before: int
    takes, gives, activity = (PARTS,), (PARTS,), "retire"

    def __call__(self, inputs, output):
        for part in inputs[PARTS]:
            decisions = part.decisions()
            for row, year in enumerate(part.keys.table()["year"].to_pylist()):
                if 0 < year < self.before:
                    decisions.drops[row] = Drop("retire", "too_old", f"from {year}")
            output.send(PARTS, inputs.key, part.with_decisions(decisions, output))
""",
    "transforms/objectives/dated.py": """
from dataclasses import replace

from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.causal import Causal


class Dated(Causal):
    @classmethod
    def columns(cls, spec):
        return (Column("years", "int32", "example"),)

    def examples(self, text):
        return (replace(example, extras={"years": [text.document.year]}) for example in super().examples(text))
""",
}
# Each new line goes before the line that it is paired with.
NEW_LINES = [
    ("transforms/core/document.py", "    year: int = 0", "\n    @property\n    def id("),
    ("transforms/objectives/settings.py", '    "dated": "dated:Dated",', '    "causal": "causal:Causal",'),
    ("pipeline/graph.py", "from fimbeam.transforms.retire import RetireOldCode", "from fimbeam.transforms.staging"),
    ("pipeline/graph.py", "    [parts] = job.run(RetireOldCode(2003), parts)", "    parts, sample = job.run("),
]
STEP = """
from dataclasses import replace

def date(document):
    return replace(document, year=2000 + int(document.path[len("src/m") : -len(".py")]))
"""


def changed_copy(folder):
    for package in ("pipeline", "transforms"):
        shutil.copytree(ROOT / package, folder / package)
    for name, text in NEW_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    for name, line, following in NEW_LINES:
        text = (folder / name).read_text()
        assert text.count(following) == 1, name
        (folder / name).write_text(text.replace(following, f"{line}\n{following}"))


def test_the_engine_the_reader_and_verify_need_no_change(tmp_path, toy_tokenizer):
    changed_copy(tmp_path / "site/fimbeam")
    (tmp_path / "dates.py").write_text(STEP)
    write_jsonl(tmp_path / "rows.jsonl", [row | {"repo": "new"} for row in rows_of(corpus(6))])

    def fimbeam(*words):
        command, path = [sys.executable, "-m", "fimbeam.pipeline", *words], {"PYTHONPATH": str(tmp_path / "site")}
        subprocess.run(command, cwd=tmp_path, env=os.environ | path, check=True)

    flags = ["--tokenizer", toy_tokenizer, "--objective=dated", "--format=parquet,tfrecord,documents"]
    fimbeam("build", "rows.jsonl", "-o", "new", *flags, '--set=steps=[{use="dates.py:date"}]')
    fimbeam("verify", "new")
    new = tmp_path / "new"
    assert sorted(row["detail"] for row in records(new, "rejected")) == ["from 2000", "from 2001", "from 2002"]
    assert Dataset(new).manifest["funnel"] == {"retire": 3}
    assert {int(year) for row in Dataset(new) for year in row["years"]} == {2003, 2004, 2005}

    # The new field comes back from documents/, and a released documents/ without it is still read as curated.
    released = ROOT / "tests/fixtures/format-1"
    fimbeam("build", "new", released, "-o", "both", *flags)
    expected = {
        row["id"]: (row["split"], row.get("year", 0)) for it in (new, released) for row in records(it, "documents")
    }
    assert {row["id"]: (row["split"], row["year"]) for row in records(tmp_path / "both", "documents")} == expected
    assert {"validation", "train"} == {split for split, _ in expected.values()}
