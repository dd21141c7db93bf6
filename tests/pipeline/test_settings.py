"""No setting is silent: it applies, or the build says that it did nothing."""

import json

import pytest

from fimbeam.pipeline import Dataset, Recipe, build
from tests.built import examples, records
from tests.samples import corpus, python_file, rows_of, write, write_jsonl, write_tree

DOCUMENTS = Recipe().updated({"output.formats": ["documents"], "run.skip": ["grammar"]})
FILES = {
    ("shop", "cart.py"): python_file(1),
    ("shop", "payroll/pay.py"): python_file(2),
    ("shop", "logo.png"): "x",
    ("web", "main.go"): "package main\n",
    ("web", "shop/payroll/view.py"): python_file(3),
}


@pytest.fixture
def run(tmp_path, fimbeam):
    """Gives the kept files' names, and the warnings."""

    def run(*flags):
        out, repos = tmp_path / "out", write_tree(tmp_path / "src", FILES)
        status, printed, errors = fimbeam("build", *repos, "-o", out, "--format=documents", "--overwrite", *flags)
        assert status == 0, errors
        warnings = [line.removeprefix("Warning: ") for line in printed.splitlines() if line.startswith("Warning")]
        assert warnings == json.loads((out / "manifest.json").read_text())["warnings"]
        assert ('id="warnings"' in (out / "report.html").read_text()) == bool(warnings)
        return sorted(f"{row['repo']}/{row['path']}" for row in records(out, "index")), warnings

    return run


def test_flags_select(run):
    assert run("--exclude", "payroll/", "--exclude", "*.png") == (["shop/cart.py", "web/main.go"], [])
    assert run("--languages", "Python,golang", "--exclude=web/shop/") == (
        ["shop/cart.py", "shop/payroll/pay.py", "web/main.go"],
        [],
    )


def test_what_matches_nothing_is_a_warning(run):
    kept, warnings = run(
        *("--exclude=payrol/", "--exclude=cart.py", "--languages=pyhton,go", "--set=select.exclude_repos=legacy,shop"),
        "--set=select.exclude_licenses=GLP*",
    )
    assert kept == ["web/main.go"]
    assert warnings == [
        "In select.exclude_repos, 'legacy' matched nothing.",
        "In select.languages, 'pyhton' matched nothing. Did you mean python?",
        "In select.exclude_paths, 'payrol/' matched nothing.",
        "In select.exclude_licenses, 'GLP*' matched nothing.",
    ]


def test_an_exclusion_that_seems_to_name_a_repo_is_a_warning(run):
    kept, [warning] = run("--exclude=shop/")
    assert kept == ["shop/cart.py", "shop/payroll/pay.py", "web/main.go"]
    assert "'shop/' means a folder inside a repository" in warning


def test_settings_of_a_skipped_stage_or_another_objective_are_a_warning(run):
    assert run("--skip=quality", "--set=quality.off=vendored", "--set=mlm.rate=0.2")[1] == [
        "quality.off had no effect with the quality stage skipped.",
        "mlm.rate had no effect with the fim objective.",
    ]


def test_a_loss_that_falls_mostly_on_plain_examples_is_a_warning(tmp_path, toy_recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(20)))
    masked = toy_recipe.updated({"fim.completion_mask": True})
    with pytest.warns(RuntimeWarning) as caught:
        build(source, tmp_path / "half", masked)
    plain = sum(len(it.input_ids) for it in examples(tmp_path / "half") if it.pieces[0].layout == "plain")
    share = plain / sum(sum(row["completion_mask"].tolist()) for row in Dataset(tmp_path / "half"))
    assert f"puts {share:.0%} of the loss on plain examples" in str(caught[-1].message)
    assert build(source, tmp_path / "all", masked.updated({"fim.rate": 1}))["warnings"] == []


def test_when_nothing_is_kept_the_misspelling_is_named_and_names_stay_on_their_line(tmp_path, fimbeam):
    source = write(tmp_path / "src/a\nb.py", "x = 1\n").parent
    status, _, errors = fimbeam("build", source, "-o", tmp_path / "out", "--languages=pyhton")
    assert (status, "src/a\\nb.py: excluded_language" in errors, "Did you mean python?" in errors) == (2, True, True)


def test_a_changed_list_of_repos_is_another_request(tmp_path, fimbeam):
    listed = write(tmp_path / "opt-out.txt", "shop\n")
    words = ["build", *write_tree(tmp_path / "src", FILES), "-o", tmp_path / "out", "--format=documents"]
    words.append(f"--set=select.exclude_repos=@{listed}")
    assert fimbeam(*words)[0] == 0
    assert {row["repo"] for row in records(tmp_path / "out", "index")} == {"web"}
    assert str(tmp_path) not in (tmp_path / "out/manifest.json").read_text()
    assert "already built" in fimbeam(*words)[1]
    write(listed, "web\n")
    assert fimbeam(*words)[0] == 2


def test_curated_documents_are_selected_decontaminated_and_split(tmp_path):
    files = corpus(60)
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(files))
    build(source, tmp_path / "curated", DOCUMENTS)
    benchmark = write_jsonl(tmp_path / "tasks.jsonl", [{"task": files["repo0", "src/m0.py"]}])
    recipe = DOCUMENTS.updated(
        {
            "select": {"exclude_repos": ["repo1"], "exclude_paths": ["m2.py"]},
            "decontaminate": {"files": [benchmark.as_posix()], "columns": ["task"]},
            "mix.validation": 0.3,
        }
    )
    counts = build(tmp_path / "curated", tmp_path / "second", recipe)["counts"]
    assert counts["rejected"] == {"excluded_repo": 15, "excluded_path": 1, "contaminated": 1}
    assert list(counts["splits"]) == ["train", "validation"]
    build(source, tmp_path / "direct", recipe)
    assert records(tmp_path / "second", "index") == records(tmp_path / "direct", "index")
    with pytest.warns(RuntimeWarning, match="scrub.kinds had no effect on the 43 files that an earlier build curated"):
        third = build(tmp_path / "second", tmp_path / "third", DOCUMENTS.updated({"scrub.kinds": ["key"]}))
    assert third["counts"]["splits"] == counts["splits"]


def test_an_edited_file_stays_in_its_split(tmp_path):
    def splits(name, files):
        source = write_jsonl(tmp_path / f"{name}.jsonl", rows_of(files))
        build(source, tmp_path / name, DOCUMENTS.updated({"mix.validation": 0.4}))
        return {(row["repo"], row["path"]): row["split"] for row in records(tmp_path / name, "index")}

    before = splits("before", corpus())
    assert splits("after", {name: f"{text}# Edited\n" for name, text in corpus().items()}) == before
    assert 10 <= list(before.values()).count("validation") <= 22
