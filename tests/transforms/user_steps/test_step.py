import json
import sys

import pytest

from fimbeam.pipeline import Dataset, Recipe, build
from fimbeam.pipeline.cli import main
from fimbeam.pipeline.dry_run.estimate import estimate
from fimbeam.pipeline.job import run_build
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.toml import to_toml
from fimbeam.transforms.core.errors import JobError, RequestError
from tests.built import rebuilt, records, shard_hashes
from tests.samples import corpus, rows_of, write_files, write_jsonl
from tests.transforms.scrub.plain import unnumbered

EVERYTHING = """
    from dataclasses import replace

    def step(document, marker):
        if marker in document.path:
            return document.rejected("confidential", "it is marked")
        if "m1" in document.path:
            return replace(document, text="\\ufeffowner = 'jane.doe" + "@gmail.com'\\r\\n")
        return document.scored(quality=0.9) if "m2" in document.path else document
"""
MARKED = 'use = "rules.py:step"\noptions = { marker = "m0" }'


def column(folder, name, table="index"):
    return {row["path"]: row[name] for row in records(folder, table) if row[name] is not None}


def test_a_step_keeps_changes_rejects_and_scores_before_scrubbing(recipe_with, run):
    out = run(recipe_with(EVERYTHING, MARKED))
    texts = rebuilt(out)
    assert [(row["path"], row["reason"], row["detail"]) for row in records(out, "rejected")] == [
        ("src/m0.py", "confidential", "it is marked")
    ]
    assert unnumbered(texts.pop(("repo0", "src/m1.py"))) == "owner = 'user@example.com'\n"
    assert texts == {name: text for name, text in corpus(6, repos=1).items() if name[1] > "src/m1.py"}
    assert column(out, "quality") == column(out, "quality", "documents") == {"src/m2.py": 0.9}
    assert Dataset(out).manifest["funnel"] == {"rules.py:step": 1}
    assert main(["verify", str(out)]) == 0


def test_steps_run_in_order_and_only_on_what_the_cheap_rules_kept(recipe_with, run):
    code = """
        def step(document, times):
            assert "m0" not in document.path
            return document.scored(n=10 * document.columns.get("n", 0) + times)
    """
    steps = "\n[[steps]]\n".join(f'use = "rules.py:step"\noptions.times = {times}' for times in (1, 2))
    out = run(recipe_with(code, steps, settings={"select.exclude_paths": ["m0.py"]}))
    assert list(column(out, "n").values()) == [12] * 5


def test_a_dry_run_runs_them_too(recipe_with, source, tmp_path):
    result = estimate([str(source)], str(tmp_path / "out"), recipe_with(EVERYTHING, MARKED), 0, False, [])
    assert (result.kept, result.rejected) == (5, {"confidential": 1})


def test_a_class_is_built_once_in_each_worker_and_takes_batches(recipe_with, run, tmp_path):
    code = """
        import os

        class step:
            def __init__(self, log):
                with open(log, "a") as file:
                    print(os.getpid(), file=file)

            def batch(self, documents):
                return [document.scored(together=len(documents)) for document in documents]
    """
    source, log = write_jsonl(tmp_path / "many.jsonl", rows_of(corpus(40))), tmp_path / "log"
    recipe = recipe_with(code, f'use = "rules.py:step"\noptions.log = "{log}"', settings={"read.batch_bytes": 8192})
    sizes = column(run(recipe, source, workers=2), "together").values()
    processes = log.read_text().split()
    assert len(sizes) == 40 and 1 < max(sizes) < 20
    assert len(processes) == len(set(processes)) == 2


def test_the_files_that_it_imports_travel_with_it_and_hide_no_library(recipe_with, source, tmp_path, monkeypatch):
    code = """
        import json, helper, lib.deep

        def step(document):
            from lib import late
            return document.scored(n=json.loads("1") + helper.N + lib.deep.N + late.N)
    """
    files = {"helper.py": "N = 10", "lib/deep.py": "from .late import N as M\nN = M // 10", "lib/late.py": "N = 1000"}
    recipe = recipe_with(code, files=files | {"json.py": "raise SystemExit"})

    def remove_the_code(*_):
        for path in list((tmp_path / "project").rglob("*.py")):
            path.unlink()

    run_build(
        [str(source)], str(tmp_path / "out"), recipe.updated({"read.batch_bytes": 2048}), 2, False, [], remove_the_code
    )
    assert set(column(tmp_path / "out", "n").values()) == {1111}
    assert "helper" not in sys.modules


@pytest.mark.parametrize("folder", ["mine", "site-packages"])
def test_a_module_that_can_be_imported(recipe_with, run, tmp_path, monkeypatch, folder):
    package = f"shop_{folder[0]}"
    code = f"from {package} import N\ndef step(document):\n    return document.scored(n=N)"
    write_files(tmp_path / folder, {f"{package}/__init__.py": "N = 7", f"{package}/rules.py": code})
    monkeypatch.syspath_prepend(tmp_path / folder)
    assert set(column(run(recipe_with("", f'use = "{package}.rules:step"')), "n").values()) == {7}


@pytest.mark.parametrize("edited", ["rules.py", "helper.py"])
def test_an_edit_invalidates_resumed_work_and_a_finished_data_set(recipe_with, source, tmp_path, monkeypatch, edited):
    code = "import helper\nN = 1\ndef step(document):\n    return document.scored(n=N * helper.N)\n"
    recipe, out, file = (
        recipe_with(code, files={"helper.py": "N = 1\n"}),
        tmp_path / "out",
        tmp_path / "project" / edited,
    )
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "publish", lambda *_: 1 / 0)
        build(source, out, recipe)
    file.write_text(file.read_text().replace("N = 1", "N = 2"))
    build(source, out, recipe)
    assert set(column(out, "n").values()) == {2}
    file.write_text(file.read_text().replace("N = 2", "N = 3"))
    with pytest.raises(RequestError, match="before a step's code was changed"):
        build(source, out, recipe)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_names_the_step_the_file_and_the_users_line(recipe_with, run, tmp_path, workers):
    code = """
        import json

        def step(document):
            if "m3" in document.path:
                json.loads("{")
            return document
    """
    with pytest.raises(JobError) as caught:
        run(recipe_with(code, settings={"read.batch_bytes": 2048}), workers=workers)
    first, second = str(caught.value).splitlines()
    assert first.startswith("The step rules.py:step failed on repo0/src/m3.py: JSONDecodeError: Expecting")
    assert second == f'  {tmp_path}/project/rules.py, line 5: json.loads("{{")'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "it gave NoneType. Return the document"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("return document.rejected('')", "needs a reason"),
        ("return document.scored(a=float('nan'))", r"(?s)must be a finite number.*line 3"),
        ("return document.scored(a='1')", "must be a finite number"),
        ("return replace(document, text=b'x')", "its text is bytes, and must be str"),
        ("return replace(document, split='train')", "it set the split"),
        ("return replace(document, columns={'a': object()})", "object is unsupported"),
    ],
)
def test_a_result_that_cannot_be_used_fails_the_job(recipe_with, run, body, message):
    with pytest.raises(JobError, match=message):
        run(recipe_with(f"from dataclasses import replace\ndef step(document):\n    {body}"))


def test_a_batch_must_come_back_whole(recipe_with, run):
    with pytest.raises(JobError, match=r"failed on 6 files .* it gave 5 results"):
        run(recipe_with("class step:\n    def batch(self, documents):\n        return documents[1:]"))


@pytest.mark.parametrize(
    ("code", "steps", "message"),
    [
        ("", 'use = "lost.py:step"', r"Cannot read .*project/lost\.py, for the step lost\.py:step"),
        ("", 'use = "rules:step"', r"No module named 'rules'\. For a file beside the recipe, write rules\.py"),
        ("", 'use = "rules.py"', "must be .FILE.py:NAME"),
        ("", 'use = "rules.py:step"\noption = {}', "unknown field `option`"),
        ("", 'use = "rules.py:step"', "has no function or class named step"),
        ("def step(:", 'use = "rules.py:step"', r"SyntaxError: .*rules\.py, line 1"),
        ("import nowhere", 'use = "rules.py:step"', r"(?s)No module named 'nowhere'.*line 1: import nowhere"),
        ("def step(document, marker): ...", 'use = "rules.py:step"', "missing a required argument: 'marker'"),
        ("def step(document): ...", MARKED, "unexpected keyword argument 'marker'"),
        ("class step: ...", 'use = "rules.py:step"', "needs a method"),
    ],
)
def test_a_step_that_cannot_run_is_refused_before_the_job(recipe_with, run, tmp_path, code, steps, message):
    with pytest.raises(RequestError, match=message):
        run(recipe_with(code, steps))
    assert not (tmp_path / "out").exists()


def test_code_saved_on_windows_gives_the_same_shards(recipe_with, run, tmp_path):
    expected = shard_hashes(run(recipe := recipe_with(EVERYTHING, MARKED)))
    file = tmp_path / "project/rules.py"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert shard_hashes(run(recipe)) == expected


def test_reading_a_data_set_runs_no_code(recipe_with, run, tmp_path, monkeypatch):
    out = run(recipe_with(EVERYTHING, MARKED))
    assert json.loads((out / "manifest.json").read_text())["recipe"]["steps"][0]["use"] == "rules.py:step"
    for folder in (out, tmp_path / "project"):
        (folder / "rules.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(out)
    assert [main([command, "."]) for command in ("verify", "inspect")] == [0, 0] and len(Dataset(".")) > 0
    build(".", tmp_path / "again", Recipe().updated({"output.formats": ["documents"]}))
    assert not (tmp_path / "ran").exists()


def test_curated_documents_can_be_scored_and_rejected_but_not_changed(recipe_with, run, toy_recipe):
    curated = run(toy_recipe.updated({"output.formats": ["documents"]}), name="curated")
    with pytest.raises(JobError, match="changed the text of a file that an earlier build curated"):
        run(recipe_with(EVERYTHING, MARKED), curated)
    out = run(recipe_with(EVERYTHING, MARKED, settings={"steps": []}), curated)
    assert len(records(out, "index")) == 6
    out = run(recipe_with(EVERYTHING, MARKED.replace("m0", "m1")), curated)
    assert (column(out, "quality"), column(out, "reason", "rejected")) == (
        {"src/m2.py": 0.9},
        {"src/m1.py": "confidential"},
    )


def test_a_reason_stays_text(recipe_with, run, capsys):
    code = "def step(d):\n    return d.rejected('<b>Old|\\n\\x1b[0m') if 'm0' in d.path else d"
    out = run(recipe_with(code))
    assert "<b>Old" not in (out / "README.md").read_text() + (out / "report.html").read_text()
    assert main(["inspect", str(out), "--rejected", r"<b>Old|\n\x1b[0m"]) == 0
    assert "src/m0.py" in capsys.readouterr().out


def test_a_printed_recipe_keeps_its_steps(recipe_with, tmp_path):
    recipe = recipe_with(EVERYTHING, MARKED)
    (tmp_path / "printed.toml").write_text(to_toml(recipe))
    assert Recipe.from_file(tmp_path / "printed.toml") == recipe == Recipe().updated(recipe.to_dict())
