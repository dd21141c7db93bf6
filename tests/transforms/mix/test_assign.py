from collections import Counter

import pytest

from fimbeam.pipeline import build
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.mix.assign import holds_out_repos, repo_mark
from tests.built import examples, rebuilt, records
from tests.samples import corpus, rows_of, write_jsonl


@pytest.fixture
def run(tmp_path, toy_recipe):
    def run(settings, **inputs):
        paths = [write_jsonl(tmp_path / f"{name}.jsonl", rows) for name, rows in inputs.items()]
        manifest = build(paths, tmp_path / "out", toy_recipe.updated({"run.skip": ["all"]} | settings), overwrite=True)
        return manifest, records(tmp_path / "out", "index")

    return run


def tiny(count, repos=1, suffix="py"):
    return [{"repo": f"r{n % repos}", "path": f"{n}.{suffix}", "text": f"x = {n}\n"} for n in range(count)]


@pytest.mark.parametrize(("repos", "unit"), [(200, "repos"), (4, "files")])
def test_whole_repos_are_held_out_unless_there_are_few(run, repos, unit):
    manifest, index = run({"mix.validation": 0.2}, a=tiny(1000, repos))
    held, trained = ({row["repo"] for row in index if row["split"] == split} for split in ("validation", "train"))
    assert (manifest["held_out"], bool(held & trained)) == (unit, unit == "files")
    assert manifest["counts"]["splits"]["validation"]["files"] == pytest.approx(200, abs=60)


def test_the_repos_are_counted_past_the_tallys_sample():
    tally = Tally()
    tally.sample("repos", (repo_mark(str(number)) for number in range(50_000)))
    assert (holds_out_repos(tally, 5 / 40_000), holds_out_repos(tally, 5 / 60_000)) == (True, False)


def test_weights_below_and_above_one(run, tmp_path):
    settings = {"mix.language_weights": {"Go": 0.25, "python": 2.5}, "mix.input_weights": {"b.jsonl": 2}}
    manifest, index = run(settings, a=tiny(400) + tiny(400, suffix="go"), b=tiny(10, suffix="rs"))
    copies = Counter((row["language"], row["copies"]) for row in index)
    expected = {("python", 2): 200, ("python", 3): 200, ("go", 1): 100, ("rust", 2): 10}
    assert copies == pytest.approx(expected, abs=30)
    assert manifest["counts"]["rejected"] == {"sampled_out": 400 - copies["go", 1]}
    assert len(examples(tmp_path / "out")) == sum(row["copies"] for row in index)


def test_a_weight_for_no_input_is_refused(run):
    with pytest.raises(ValueError, match="not among the inputs"):
        run({"mix.input_weights": {"c.jsonl": 2}}, a=tiny(1))


def test_epochs_repeat_the_training_files_only(run, tmp_path):
    run({"mix.epochs": 2, "mix.validation": 0.3}, a=rows_of(corpus(20)))
    out = tmp_path / "out"
    assert rebuilt(out, 0) == rebuilt(out, 1)
    assert rebuilt(out, 0) | rebuilt(out, 0, "validation") == corpus(20)
    assert rebuilt(out, 1, "validation") == {}
