import sqlite3
import subprocess
import sys

import pytest

from fimbeam.pipeline import build
from fimbeam.transforms.engine import Memo, memo
from fimbeam.transforms.filter.grammar import judge
from tests.samples import corpus, python_file, rows_of, write, write_jsonl, write_tree

SECRET = "grace.hopper" + "@navy-labs.org"
FILES = corpus(12) | {
    ("repo0", "author.py"): python_file("author") + f'\nAUTHOR = "{SECRET}"\n',
    ("repo0", "broken.py"): "def broken(:\n    )))\n" * 5,
    ("repo0", "node_modules/lib.py"): python_file("vendored"),
}


@pytest.fixture
def parsed(monkeypatch):
    """The texts that reach the parser."""
    texts, guarded = [], judge.guarded

    def noting(parse, calls, seconds):
        texts.extend(call[0].decode() for call in calls)
        return guarded(parse, calls, seconds)

    monkeypatch.setattr(judge, "guarded", noting)
    return texts


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_rebuild_parses_what_changed_and_gives_every_byte_of_a_fresh_build(tmp_path, toy_recipe, parsed):
    cached, source = toy_recipe.updated({"run.cache": tmp_path / "cache"}), tmp_path / "rows.jsonl"
    build(write_jsonl(source, rows_of(FILES)), tmp_path / "first", cached)
    changes = {("repo0", "src/m4.py"): python_file("edited"), ("a", "new.py"): python_file("new")}
    moved = {
        ("repo1", "node_modules/m1.py"): FILES["repo1", "src/m1.py"],
        ("a", "lib.py"): FILES["repo0", "node_modules/lib.py"],
    }
    write_jsonl(source, rows_of(moved | FILES | changes))
    parsed.clear()
    build(source, tmp_path / "again", cached)
    assert sorted(parsed) == sorted([*changes.values(), moved["a", "lib.py"]])

    build(source, tmp_path / "fresh", toy_recipe)
    assert contents(tmp_path / "again") == contents(tmp_path / "fresh")
    held = b"".join(contents(tmp_path / "cache").values())
    assert held and not any(word in held for word in (SECRET.encode(), b"author.py", b"def "))


def test_other_rules_are_applied_anew(tmp_path, toy_recipe):
    source = write_jsonl(tmp_path / "rows.jsonl", rows_of(FILES))
    cached = toy_recipe.updated({"run.cache": tmp_path / "cache"})
    lenient = {"quality.off": ["vendored"], "grammar.allow": ["syntax"], "scrub.kinds": ["key"]}
    before = build(source, tmp_path / "lenient", cached.updated(lenient))["counts"]
    after = build(source, tmp_path / "strict", cached)["counts"]
    assert (before["rejected"], before["scrubbed"]) == ({}, {})
    assert (after["rejected"], after["scrubbed"]) == ({"syntax": 1, "vendored": 1}, {"email": 1})


def test_without_a_cache_the_copies_of_a_text_are_parsed_once(tmp_path, toy_recipe, parsed):
    texts = [python_file(n) for n in range(4)]
    rows = [{"repo": f"r{copy}", "path": f"{copy}/{n}.py", "text": texts[n]} for copy in range(3) for n in range(4)]
    recipe = toy_recipe.updated({"read.batch_bytes": 2000})
    manifest = build(write_jsonl(tmp_path / "rows.jsonl", rows), tmp_path / "out", recipe, workers=1)
    assert sorted(parsed) == sorted(texts) and manifest["counts"]["rejected"] == {"duplicate": 8}


def test_a_cache_in_the_input_is_not_read_and_can_be_pruned(tmp_path, toy_tokenizer, fimbeam, monkeypatch):
    [repo] = write_tree(tmp_path, corpus(3, repos=1))
    words = ["build", repo, "--tokenizer", toy_tokenizer, "--cache", cache := repo / ".cache", "--overwrite", "-o"]
    monkeypatch.setattr(memo, "_today", lambda: 100)
    assert "from the cache         0 of 12 results" in fimbeam(*words, tmp_path / "out")[1]

    monkeypatch.setattr(memo, "_today", lambda: 107)
    (repo / "src/m0.py").unlink()
    _, out, _ = fimbeam(*words, tmp_path / "out")
    assert "files read             2" in out and "from the cache         8 of 8 results" in out
    assert fimbeam("cache", cache, "--prune=8")[1].startswith("Forgot 0 results.")
    assert fimbeam("cache", cache, "--prune=7")[1].startswith(f"Forgot 4 results.\n{cache} holds 8 results")


@pytest.mark.parametrize(
    ("cache", "message"),
    [
        ("s3://bucket/cache", "is in a store"),
        ("out/cache", "in the output folder"),
        ("a.py", "is a file"),
        ("a.py/c", "Cannot use"),
    ],
)
def test_a_cache_that_cannot_serve_is_refused(tmp_path, fimbeam, monkeypatch, cache, message):
    monkeypatch.chdir(tmp_path)
    status, _, errors = fimbeam("build", write(tmp_path / "a.py", python_file(0)), "-o", "out", "--cache", cache)
    assert status == 2 and message in errors and not (tmp_path / "out").exists()


ASK = """
import sys
from fimbeam.transforms.engine import Memo, Tally
memo, tally = Memo(sys.argv[1], lasts=True), Tally()
with memo.opened():
    for start in range(0, int(sys.argv[2]), 200):
        numbers = range(start, start + 200)
        squares = memo.answers("square", numbers, lambda places: [numbers[at] ** 2 for at in places], int, tally)
        assert squares == [number**2 for number in numbers] and not tally.samples
        print(tally.get("memo", "known"), flush=True)
"""


def asking(folder, count):
    return subprocess.Popen([sys.executable, "-c", ASK, folder, str(count)], stdout=subprocess.PIPE)


def known_after(process):
    lines = process.communicate()[0].split()
    assert process.returncode == 0
    return int(lines[-1])


def test_it_survives_two_writers_of_which_one_is_killed_and_a_garbled_answer_or_file(tmp_path):
    with asking(tmp_path, 10**9) as killed, asking(tmp_path, 4000) as other:
        killed.stdout.readline()
        killed.kill()
        known_after(other)
    with sqlite3.connect(file := Memo(str(tmp_path)).file) as database:
        # By its value, since the rows' numbers depend on which writer came first. In MessagePack, 0x31 is 49.
        garble = "UPDATE answers SET answer = CAST(substr(answer, 1, 8) || x'05' AS BLOB)"
        assert database.execute(f"{garble} WHERE substr(answer, 9) = x'31'").rowcount == 1
    database.close()
    assert known_after(asking(tmp_path, 4000)) == 3999
    write(tmp_path / file, b"no database" * 1000)
    assert known_after(asking(tmp_path, 200)) == 0
