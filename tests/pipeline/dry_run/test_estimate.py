import subprocess
import sys

import pytest

from fimbeam.pipeline import build
from fimbeam.pipeline.dry_run import estimate as dry_run
from fimbeam.pipeline.output.folder import WORK, Folder
from fimbeam.transforms.dataset.manifest import total
from tests.samples import corpus, rows_of, write_jsonl, write_tree


def estimate(source, recipe):
    return dry_run.estimate([str(source)], str(source.parent / "unused"), recipe, 0, False, [])


@pytest.mark.parametrize(
    "settings",
    [{"mix.epochs": 2, "mix.validation": 0.2}, {"tokenizer.name": ""}, {"output.formats": ["documents"]}],
    ids=["given", "trained", "documents"],
)
def test_a_small_input_is_foretold_exactly(tmp_path, toy_recipe, settings, monkeypatch):
    # The work files stay, to be measured.
    monkeypatch.setattr(Folder, "clear_work", lambda _: None)
    files = corpus(20) | {("r", "empty.py"): "", ("r", "cut.py"): "def f(a):\n    return g(a, [\n"}
    source, recipe = write_jsonl(tmp_path / "a.jsonl", rows_of(files)), toy_recipe.updated(settings)
    result, manifest = estimate(source, recipe), build(source, tmp_path / "out", recipe)
    assert (result.read, result.kept, result.rejected) == (22, 20, manifest["counts"]["rejected"])
    assert (result.text_bytes, result.tokens) == (total(manifest, "bytes"), total(manifest, "tokens"))
    data = sum(file["size"] for file in manifest["files"] if "/" in file["path"])
    assert result.final_bytes == pytest.approx(data, rel=0.02)
    work = sum(path.stat().st_size for path in (tmp_path / "out" / WORK).glob("*/data/*/*"))
    assert result.work_bytes == pytest.approx(work, rel=0.25)


def test_a_sample_comes_close(tmp_path, toy_recipe, monkeypatch):
    files = corpus(600) | {("r", f"node_modules/{number}.js"): "let a = 1\n" * 300 for number in range(300)}
    source = write_tree(tmp_path / "src", files)[0].parent
    recipe = toy_recipe.updated({"run.skip": ["grammar", "dedup", "scrub"], "output.shard_bytes": 1 << 20})
    exact = estimate(source, recipe)
    monkeypatch.setattr(dry_run, "READ_BYTES", 600_000)
    monkeypatch.setattr(dry_run, "ENCODED_BYTES", 100_000)
    rough = estimate(source, recipe)
    assert (exact.share, exact.kept, exact.rejected) == (1, 600, {"vendored": 300}) and rough.share < 0.3
    for figure in ("read", "kept", "tokens", "text_bytes"):
        assert getattr(rough, figure) == pytest.approx(getattr(exact, figure), rel=0.05)


@pytest.mark.parametrize(
    ("settings", "encoded"),
    [
        ({"mix.epochs": 5, "mix.language_weights": {"python": 4}}, 25),
        ({"pack.pad": True, "pack.mode": "single", "examples.sequence_length": 16_000}, 25),
        ({}, 150),
    ],
    ids=["copies", "padding", "plain"],
)
def test_the_sample_shrinks_as_its_rows_grow(tmp_path, toy_recipe, monkeypatch, settings, encoded):
    samples, build_sample = [], dry_run._build
    monkeypatch.setattr(dry_run, "_build", lambda sample, *rest: samples.append(sample) or build_sample(sample, *rest))
    monkeypatch.setattr(dry_run, "ENCODED_BYTES", 106_000)
    monkeypatch.setattr(dry_run, "_SURVIVORS", 150)
    files = {("r", f"m{number}.py"): f"x = {number}\n" for number in range(1000, 1301)}
    recipe = toy_recipe.updated(settings | {"run.skip": ["all"]})
    result = estimate(write_jsonl(tmp_path / "a.jsonl", rows_of(files)), recipe)
    assert len(samples[0]) == pytest.approx(encoded, rel=0.3)
    assert result.kept == pytest.approx(301, rel=0.03)


def test_the_command_writes_nothing(tmp_path, toy_tokenizer):
    write_jsonl(tmp_path / "a.jsonl", rows_of(corpus(5)))
    words = ["build", "a.jsonl", "-o", "out", "--dry-run", "--workers", "3", "--tokenizer", toy_tokenizer]
    script = f"import sys, fimbeam.pipeline.cli as cli; sys.exit(cli.main({words}))"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.startswith("Nothing was written. Estimates, from all of the input:\n  files read             5\n")
    assert "with --workers 3" in output and "cannot show duplicates" in output
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_it_makes_the_checks_of_a_build(fimbeam, tmp_path, data_set):
    source, out = write_tree(tmp_path, {("a", "empty.py"): "", ("out", "notes.txt"): "mine"})
    for words, message in {
        (source, "-o", out): "already holds notes.txt",
        (source, "-o", source): "both an input and the output",
        (tmp_path / "lost", "-o", out): "does not exist",
    }.items():
        status, _, error = fimbeam("build", *words, "--dry-run")
        assert status == 2 and message in error
    output = fimbeam("build", source, "-o", data_set(), "--dry-run")[1]
    assert "needs --overwrite" in output and "Nothing in the sample was kept" in output
