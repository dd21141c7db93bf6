import random
from collections import Counter

import pytest

from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.request import checked_request
from fimbeam.transforms.read.inputs import list_input
from tests.built import examples, records, shard_hashes
from tests.samples import WORDS, python_file, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def paragraph(seed):
    rng = random.Random(seed)
    return " ".join(f"{rng.choice(WORDS)}{rng.randrange(99)}" for _ in range(rng.randint(60, 120))) + "."


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Code that is five sixths Python, with a copy of each file, and prose."""
    home = tmp_path_factory.mktemp("mix")
    code = [{"path": f"m{n}.py", "text": python_file(n, 1 + n % 3)} for n in range(300)]
    code += [{"path": f"d{n}.md", "text": paragraph(n)} for n in range(80)]
    rows = [row | {"repo": f"{owner}{n % 30}"} for n, row in enumerate(code) for owner in "ab"]
    prose = [{"text": paragraph(n)} for n in range(1000, 1199)]
    return write_jsonl(home / "code.jsonl", rows), write_jsonl(home / "web.jsonl", prose)


@pytest.fixture
def recipe(toy_recipe):
    return toy_recipe.updated({"run.skip": ["grammar", "scrub"], "output.shard_bytes": 1 << 17, "dedup.near": False})


def tokens_by_language(folder):
    """Counted in the rows themselves."""
    languages = {row["id"]: row["language"] for row in records(folder, "index")}
    found = Counter()
    for example in examples(folder):
        found[languages[example.pieces[0].document_id]] += len(example.input_ids)
    return found


def test_a_budget_and_both_kinds_of_share_are_met_with_the_same_bytes_however_it_is_batched(
    inputs, recipe, tmp_path, fimbeam
):
    mix = {"tokens": "40k", "shares": {"Markdown": 0.2}, "input_shares": {"web.jsonl": 0.3}, "validation": 0.05}
    recipe = recipe.updated({"mix": mix, "read.prose": ["web.jsonl"]})
    manifest = build(inputs, folder := tmp_path / "a", recipe)
    tokens = tokens_by_language(folder)
    assert tokens == pytest.approx({"python": 20_000, "markdown": 8_000, "prose": 12_000}, rel=0.02)
    assert manifest["mix"]["tokens"] == tokens.total() <= 40_000 and not manifest["warnings"]
    assert manifest["counts"]["kept"] + len(records(folder, "rejected")) == 2 * 380 + 199
    assert manifest["counts"]["rejected"].keys() == {"duplicate", "sampled_out"}
    assert fimbeam("verify", folder)[0] == 0
    assert (
        f"web.jsonl: {tokens['prose'] / tokens.total():.1%} of the tokens (30.0% asked)"
        in (folder / "report.html").read_text()
    )

    build(inputs[::-1], tmp_path / "b", recipe.updated({"read.batch_bytes": 100_000}))
    assert shard_hashes(tmp_path / "b") == shard_hashes(folder)


def test_a_share_that_falls_short_is_named_and_repeats_stay_within_the_epochs(inputs, recipe, tmp_path):
    mix = {"tokens": 150_000, "shares": {"markdown": 0.6, "rust": 0.1}, "epochs": 2}
    manifest = build(inputs[0], tmp_path, recipe.updated({"mix": mix}))
    assert tokens_by_language(tmp_path).total() == pytest.approx(150_000, rel=0.02)
    copies = {(row["language"], row["copies"]) for row in records(tmp_path, "index")}
    assert {count for language, count in copies if language == "markdown"} == {2} and max(it for _, it in copies) == 2
    markdown, rust = manifest["warnings"]
    assert "60.0% to markdown, which fell short" in markdown and "mix.epochs" in markdown
    assert "10.0% to rust" in rust and "no training file" in rust


def test_a_budget_over_the_supply_repeats_nothing_and_says_so(inputs, toy_tokenizer, tmp_path, fimbeam):
    _, out, _ = fimbeam("build", inputs[0], "-o", tmp_path, "--tokens=2B", "--skip=all", "--tokenizer", toy_tokenizer)
    assert {row["copies"] for row in records(tmp_path, "index")} == {1} and not records(tmp_path, "rejected")
    total = tokens_by_language(tmp_path).total()
    assert f"Warning: --tokens asks for 2,000,000,000, and the training files gave only {total:,}." in out


def test_shares_alone_take_all_of_the_scarcest_and_warn_of_the_loss(inputs, recipe, tmp_path):
    manifest = build(inputs[0], tmp_path, recipe.updated({"mix.shares": {"python": 0.2, "markdown": 0.8}}))
    tokens = tokens_by_language(tmp_path)
    assert tokens["python"] / tokens.total() == pytest.approx(0.2, rel=0.02)
    assert manifest["counts"]["languages"]["markdown"]["files"] == 80
    assert "left out, since there is no more of markdown" in manifest["warnings"][0]


def test_repositories_are_drawn_whole_but_for_those_at_the_border(inputs, recipe, tmp_path):
    settings = {"mix.tokens": 50_000, "repo.mode": "repository", "tokenizer.add_sentinels": True}
    manifest = build(inputs[0], tmp_path, recipe.updated(settings))
    assert manifest["counts"]["splits"]["train"]["tokens"] == pytest.approx(50_000, rel=0.02)
    cut = {row["repo"] for row in records(tmp_path, "rejected") if row["reason"] == "sampled_out"}
    kept = {row["repo"] for row in records(tmp_path, "index")}
    assert len(kept - cut) >= 5 and len(kept & cut) <= 3


def test_prose_meets_no_rule_for_code_and_gets_no_fim_once_it_is_named(inputs, toy_tokenizer, tmp_path, fimbeam):
    words = ["build", *inputs, "--tokenizer", toy_tokenizer, "--fim-rate=1", "--skip=grammar,dedup,scrub", "-o"]
    assert "Warning: 199 rows in no programming language were rejected" in fimbeam(*words, tmp_path / "a")[1]

    _, out, _ = fimbeam(*words, folder := tmp_path / "b", "--set=read.prose=web.jsonl")
    assert "Warning" not in out and "FIM rate               100.0%" in out
    prose = {row["id"] for row in records(folder, "index") if row["language"] == "prose"}
    layouts = {(it.pieces[0].document_id in prose, it.pieces[0].layout == "plain") for it in examples(folder)}
    assert len(prose) == 199 and layouts == {(True, True), (False, False)}


@pytest.mark.parametrize(
    ("stated", "tokens"),
    [("50M", 50 * 10**6), ("2.5b", 25 * 10**8), ("1,000,000", 10**6), ("1T", 10**12), (5e7, 5 * 10**7), (7, 7)],
)
def test_a_budget_may_be_written_as_people_say_it(stated, tokens):
    assert Recipe().updated({"mix.tokens": stated}).to_dict()["mix"]["tokens"] == tokens


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tokens=many", "such as 50M"),
        ("--tokens=1,5M", "such as 50M"),
        ("--tokens=0.5", "whole number"),
        ("--tokens=-5", "whole number"),
        ("--tokens=0", "1 or more"),
        ("--tokens=1M --objective=completion", "Give --examples"),
        ("--tokens=1M --format=documents", "in the build that tokenizes"),
        ("--tokens=1M --set=repo.mode=cross_file", "cross_file"),
        ("--set=mix.shares=python=0.7,go=0.6", "add up to 1.3"),
        ("--set=mix.shares=python=0.3,py=0.3", "a language twice"),
        ("--set=mix.input_shares=books=0.3", "'books', which is not among the inputs"),
        ("--set=read.prose=books", "'books', which is not among the inputs"),
    ],
)
def test_a_wrong_mix_is_refused_before_anything_is_written(inputs, tmp_path, fimbeam, flags, message):
    status, _, errors = fimbeam("build", inputs[0], "-o", tmp_path / "out", *flags.split())
    assert status == 2 and message in errors and not (tmp_path / "out").exists()


def test_a_relative_name_of_prose_holds_in_a_worker_s_other_folder(inputs, monkeypatch):
    monkeypatch.chdir(inputs[1].parent.parent)
    name = f"{inputs[1].parent.name}/web.jsonl"
    request = checked_request([name], "out", Recipe().updated({"read.prose": [name]}))
    monkeypatch.chdir("/")
    assert [source.prose for source in list_input(request.inputs[0], 0, request.recipe.read)] == [True]
