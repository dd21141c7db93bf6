"""Builds from repositories, with a cut-off and a test."""

import json
import re
import shutil
from collections import Counter

import datasets
import pytest

from fimbeam.pipeline import Dataset, Recipe, build, collate
from fimbeam.transforms.core.errors import RequestError
from tests.built import lines, records, shard_hashes
from tests.repositories import AFTER, CUT_OFF, Checkout, function, git, git_server
from tests.samples import write

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
LOGIN, SECRET = "me:s3cret-w0rd", "tr0ub4dor&3x9Q"
WITH_TEST = ("train", "test", "index", "rejected")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The checkouts `api` and `web`, with later commits, and the bare `api.git`."""
    home = tmp_path_factory.mktemp("history")
    api, web = Checkout(home / "api"), Checkout(home / "web")
    texts = {f"src/m{number}.py": function(f"early{number}") + function(f"earlier{number}") for number in range(4)}
    api.commit(texts)
    web.commit({"page.py": function("web")})
    for number in range(8):
        texts[f"src/m{number % 4}.py"] += f'password_{number} = "{SECRET}"\n' + function(f"late{number}")
        api.commit(texts, AFTER)
    api.commit({"src/copy.py": function("web")}, AFTER)
    web.commit({"page.py": function("web") + function("late7") + function("lateweb")}, AFTER)
    api.bare(home / "api.git")
    return home


@pytest.fixture(scope="module")
def recipe(toy_tokenizer):
    settings = {"examples.objective": "completion", "examples.sequence_length": 2048, "examples.count": 40}
    settings |= {"tokenizer.name": toy_tokenizer, "output.formats": ["parquet", "jsonl"], "read.cut_off": CUT_OFF}
    return Recipe().updated(settings)


@pytest.fixture(scope="module")
def data(home, recipe):
    with git_server(home, LOGIN) as site:
        build([f"http://{LOGIN}@{site}/api.git", home / "web"], home / "data", recipe)
        yield home / "data", f"http://{LOGIN}@{site}/api.git"


def test_training_has_no_later_line_and_the_test_has_holes_in_no_other(home, data):
    folder, _ = data
    assert len(lines(folder)) == 40 and "late" not in json.dumps(lines(folder))
    test = lines(folder, "test")
    assert len(test) == 27 and max(Counter(line["commit"] for line in test).values()) == 3
    for line in test:
        typed = line["prefix"].rpartition("\n")[2] + line["completion"] + line["suffix"].partition("\n")[0]
        assert all("late" in row for row in typed.splitlines() if row)
        assert typed in git(home / line["repo"], "show", f"{line['commit']}:{line['path']}")
    assert {line["path"] for line in test if line["repo"] == "web"} == {"page.py"}
    assert not any("late7" in line["completion"] for line in test if line["repo"] == "web")


def test_a_hole_sees_nothing_that_came_after_its_commit(data):
    test = [line for line in lines(data[0], "test") if line["repo"] == "api"]
    for line in test:
        own = line["prefix"].rpartition("\n")[2] + line["completion"] + line["suffix"].partition("\n")[0]
        assert max(re.findall(r"late\d", line["prompt"] + line["completion"])) == re.search(r"late\d", own)[0]
    assert any("late" in snippet["text"] for line in test for snippet in line["context"])


def test_no_file_has_the_credentials_or_a_later_secret(data):
    folder, _ = data
    written = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"password_" in written and b"s3cret" not in written and b"tr0ub4dor" not in written


def test_the_manifest_names_each_commit_and_warns_of_a_small_test(home, data):
    manifest = Dataset(data[0]).manifest
    expected = [
        (repo, git(home / repo, "rev-list", "--max-parents=0", "HEAD"), git(home / repo, "rev-parse", "HEAD"), later)
        for repo, later in (("api", 9), ("web", 1))
    ]
    assert [(it["repo"], it["commit"], it["tip"], it["later_commits"]) for it in manifest["repositories"]] == expected
    assert "too little history after the cut-off for a useful test: it has 27 holes, from 9 of 10" in str(manifest)


def test_the_bytes_are_the_same_from_other_places_and_with_other_workers(home, recipe, data, tmp_path):
    build([home / "web", home / "api.git"], tmp_path, recipe, workers=2)
    assert shard_hashes(tmp_path, WITH_TEST) == shard_hashes(data[0], WITH_TEST)


def test_a_rerun_does_nothing_until_a_commit_is_pushed(home, recipe, data):
    folder, url = data
    manifest = Dataset(folder).manifest
    assert build([url, home / "web"], folder, recipe) == manifest
    git(home / "api.git", "update-ref", "HEAD", "HEAD~1")
    try:
        with pytest.raises(RequestError, match="from other input"):
            build([url, home / "web"], folder, recipe)
    finally:
        git(home / "api.git", "update-ref", "HEAD", manifest["repositories"][0]["tip"])


def test_readers_get_the_test_with_its_commits(data, tmp_path):
    folder, _ = data
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path))
    expected = [(line["id"], line["commit"]) for line in lines(folder, "test")]
    for rows in (loaded["test"], Dataset(folder, "test")):
        assert [(row["id"], row["commit"]) for row in rows] == expected
    assert list(loaded["train"]["labels"]) == [row["labels"] for row in records(folder, "train")]
    for split in ("train", "test"):
        assert len(collate([loaded[split][0], loaded[split][1]])["labels"]) == 2


def test_the_commands_take_the_test(data, fimbeam, tmp_path):
    folder = shutil.copytree(data[0], tmp_path / "data")
    first = lines(folder, "test")[0]
    assert "The test's 27 holes are well formed" in fimbeam("verify", folder)[1]
    shown = fimbeam("inspect", folder, "--split", "test", "--path", first["path"], "-n", "1")[1]
    assert f"commit {first['commit'][:12]}" in shown and f"{first['repo']}/{first['path']}" in shown
    scores = json.loads(fimbeam("eval", folder, "--predictions", folder / "test/part-00000.jsonl", "--json")[1])
    assert [(it["examples"], it["exact_match"]) for it in scores["results"]] == [(27, 1)]
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["test"]["counts"]["commits"] += 1
    write(folder / "manifest.json", json.dumps(manifest))
    status, *said = fimbeam("verify", folder)
    assert status == 1 and "commits" in "".join(said)


def test_a_fim_build_has_the_same_test_in_a_configuration_of_its_own(home, recipe, data, fimbeam, tmp_path):
    settings = {"examples.objective": "fim", "examples.count": 0, "output.formats": ["parquet", "tfrecord"]}
    build([home / "api", home / "web"], out := tmp_path / "out", recipe.updated(settings | {"pack.pad": True}))
    assert records(out, "test") == records(data[0], "test") and fimbeam("verify", out)[0] == 0
    loaded = [datasets.load_dataset(str(out), name, cache_dir=str(tmp_path / "cache")) for name in (None, "test")]
    assert "labels" not in loaded[0]["train"].column_names and len(loaded[1]["test"]) == 27


def test_what_was_left_out_is_said(home, fimbeam, tmp_path):
    young = Checkout(tmp_path / "young")
    young.commit({"a.py": function("young")}, AFTER)
    listing = write(tmp_path / "repos.txt", f"{home / 'web'}\nyoung\n{home / 'web'}@main\n{home / 'api.git'}@gone\n")
    flags = ["--cut-off", CUT_OFF, "--format", "documents", "--set", "read.quarantine=true"]
    status, out, _ = fimbeam("build", f"@{listing}", "-o", tmp_path / "out", *flags)
    assert status == 0 and fimbeam("verify", tmp_path / "out")[0] == 0
    assert "Several inputs have the name web" in out
    for words in ("young had no commit before the cut-off", "Repositories could not be read (1)", "No test was made"):
        assert words in out
    assert json.loads((tmp_path / "out/manifest.json").read_text())["quarantined"] == ["api"]
    status, _, said = fimbeam("build", young.folder, "-o", tmp_path / "none", *flags)
    assert status == 2 and "Give a later --cut-off" in said


def test_a_working_tree_is_marked_as_one_and_its_empty_submodules_are_named(tmp_path):
    checkout = Checkout(tmp_path / "api")
    commit = checkout.commit({"a.py": function("a"), ".gitmodules": '[submodule "lib"]\npath = lib\n'})
    (checkout.folder / "lib").mkdir()
    manifest = build(checkout.folder, tmp_path / "out", Recipe().updated({"output.formats": ["documents"]}))
    assert manifest["repositories"] == [{"repo": "api", "commit": commit, "working_tree": True}]
    assert "Submodules of api are not checked out" in manifest["warnings"][0]


def test_a_recipe_may_give_the_date_without_quotes(tmp_path):
    assert Recipe.from_file(write(tmp_path / "r.toml", "[read]\ncut_off = 2026-09-01\n")).read.cut_off == "2026-09-01"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set", "examples.test_count=5"], "only with --cut-off"),
        (["--cut-off", ""], "--cut-off is empty"),
        (["--cut-off", "2026"], "2026"),
        (["--cut-off", CUT_OFF, "--sequence-length", "64"], "No test can be made"),
    ],
)
def test_settings_that_cannot_hold_are_refused_before_the_job(home, fimbeam, tmp_path, flags, cause):
    status, _, said = fimbeam("build", home / "api", "-o", tmp_path / "out", *flags)
    assert status == 2 and cause in said and not (tmp_path / "out").exists()
