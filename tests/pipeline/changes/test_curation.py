"""Which commits and changes are used, and that no secret or author of theirs is written."""

import json
import random
import re
import string

import pyarrow as pa
import pytest

from fimbeam.transforms import storage
from fimbeam.transforms.engine import stage
from fimbeam.transforms.engine.files import serialize
from tests.built import lines, records
from tests.histories import imported
from tests.repositories import Checkout, function
from tests.samples import write

COMMIT = {"examples.objective": "commit"}
BOTH = pytest.mark.parametrize("objective", ["next-edit", "commit"])
TOKEN = "ghp_" + "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=36))
PASSWORD = "tr0ub4dor&3x9Q"


def reasons(folder):
    """By commit and path."""
    rows = records(folder, "rejected")
    return {(re.match(r"commit (\w+)", row["detail"])[1], row["path"]): row["reason"] for row in rows}


def kept(folder):
    return {(row["commit"], row["path"]) for row in records(folder, "index")}


@BOTH
def test_every_commit_is_kept_or_rejected_with_its_reason(built, tmp_path, objective):
    repo, text = Checkout(tmp_path / "api"), function("a")
    expected = {(repo.commit({"a.py": text, "old.py": function("o"), "from.py": function("f")}), ""): "first_commit"}

    def rejected(reason, files, path="", **details):
        expected[commit := repo.commit(files, **details), path] = reason
        return commit

    repo.git("branch", "side")
    good = repo.commit({"a.py": (text := text + function("b")), "b.py": function("c")})
    rejected("bot_commit", {"bot.py": function("d")}, author="dependabot[bot]")
    undone = rejected("reverted", {"oops.py": function("e")})
    rejected("revert", {"oops.py": None}, message=f'Revert "Oops"\n\nThis reverts commit {undone}.')
    rejected("formatting_only", {"a.py": text.replace(", key", ",\n        key").replace("len)", "len,)")}, "a.py")
    rejected("formatting_only", {"b.py": function("c").replace("\n", "\r\n")}, "b.py")
    rejected("generated", {"api_pb2.py": function("g")}, "api_pb2.py")
    rejected("huge_commit", {f"many/m{number}.py": function(f"h{number}") for number in range(31)})
    rejected("huge_commit", {"long.py": "".join(function(f"i{number}") for number in range(130))}, "long.py")
    rejected("huge_commit", {"wide.md": "".join(f"word{it}" + " \n"[it % 100 == 0] for it in range(12_000))}, "wide.md")
    rejected("deleted_file", {"old.py": None}, "old.py")
    rejected("moved_file", {"from.py": None, "to.py": function("f")}, "to.py")
    rejected("empty", {})
    repo.git("checkout", "side")
    repo.git("cherry-pick", good, committed="2026-04-01T12:00:00Z")
    expected |= {(repo.git("rev-parse", "HEAD"), path): "duplicate" for path in ("a.py", "b.py")}
    repo.git("checkout", "main")
    repo.git("merge", "--strategy=ours", "side")
    expected[repo.git("rev-parse", "HEAD"), ""] = "merge_commit"

    folder = built(repo.folder, {"examples.objective": objective})
    assert reasons(folder) == expected
    assert kept(folder) == {(good, "a.py"), (good, "b.py")}


def test_a_short_change_is_no_copy_where_the_rest_of_its_commit_differs(built, tmp_path):
    a, b = function("a"), function("b")
    commits = [{"a.py": a, "b.py": b}, {"a.py": f"import os\n{a}", "c.py": "c = 1\n"}, {"b.py": f"import os\n{b}"}]
    folder = built(imported(tmp_path / "api.git", (("Change", files) for files in commits)), COMMIT)
    assert sorted(path for _, path in kept(folder)) == ["a.py", "b.py", "c.py"]


@BOTH
def test_selection_and_steps_see_the_old_version_too(built, tmp_path, objective):
    rules = write(
        tmp_path / "rules.py",
        "from dataclasses import replace\n\n"
        "def rule(document):\n"
        "    if 'INTERNAL' in document.text:\n"
        "        return document.rejected('confidential')\n"
        "    return replace(document, text=document.text.replace('Codename', 'Product'))\n",
    )
    marked, plain = f"# INTERNAL\n{function('a')}", f"# Codename\n{function('b')}"
    commits = [
        {"a.py": marked, "b.py": plain, "private/c.py": function("c") * 4, "gpl/LICENSE": "x"},
        {"a.py": function("a") + function("d"), "b.py": plain + function("e")},
        {"private/c.py": None, "c.py": function("c") * 4 + "x = 1\n"},
    ]
    settings = {"steps": [{"use": f"{rules}:rule"}], "select.exclude_paths": ["private/"]}
    repository = imported(tmp_path / "api.git", (("Change", files) for files in commits))
    folder = built(repository, settings | {"examples.objective": objective})
    by_path = {path: reason for (_, path), reason in reasons(folder).items()}
    assert by_path == {"": "first_commit", "a.py": "confidential", "private/c.py": "excluded_path"}
    written = json.dumps(lines(folder))
    assert "Product" in written and "Codename" not in written and "INTERNAL" not in written


def test_a_version_has_what_its_own_commit_declares(built, tmp_path):
    texts = [function("a") + "".join(function(f"b{it}") for it in range(count)) for count in range(5)]
    commits = [{"x/a.py": text} for text in texts]
    commits[2][".gitattributes"], commits[3][".gitattributes"] = "x/*.py linguist-generated\n", "*.png binary\n"
    folder = built(imported(tmp_path / "api.git", (("Change", files) for files in commits)), COMMIT)
    assert [reason for (_, path), reason in reasons(folder).items() if path == "x/a.py"] == ["generated"] * 2
    assert sum(path == "x/a.py" for _, path in kept(folder)) == 2


@pytest.fixture
def leaky(tmp_path):
    """Secrets come, lie beside other changes, are rotated, are moved to where nothing marks them, and go."""
    secrets = f'TOKEN = "{TOKEN}"\npassword = "{PASSWORD}"\n# Ask ann.lee@shopmail.org\n'
    rotated = secrets.replace(TOKEN, TOKEN[:-4] + "Zq7x")
    commits = [
        ("Begin", {"readme.md": "The shop.\n"}),
        ("Add settings", {"settings.py": secrets, "other.py": function("o")}),
        (f"Use {PASSWORD} and {TOKEN}", {"settings.py": secrets + function("a")}),
        ("Put more before them", {"settings.py": function("b") + secrets + function("a")}),
        ("Rotate", {"settings.py": function("b") + rotated + function("a")}),
        (f"Drop {PASSWORD}", {"settings.py": None, "other.py": function("o") + function("c")}),
        ("Add again", {"again.py": secrets}),
        ("Move", {"again.py": "import os\n", "moved.py": f'PAIR = ("admin", "{PASSWORD}")\n'}),
    ]
    return imported(tmp_path / "api.git", commits)


@BOTH
def test_a_removed_secret_is_in_no_output_and_no_work_file(built, leaky, monkeypatch, objective):
    written, plain_write = [], storage.write
    monkeypatch.setattr(storage, "write", lambda path, *data: (written.extend(data), plain_write(path, *data)))
    # Work files are compressed, which would hide a secret from this search.
    monkeypatch.setattr(stage, "serialize", lambda table, compress: serialize(table, compress=False))
    folder = built(leaky, {"examples.objective": objective, "output.formats": ["parquet", "jsonl", "documents"]})
    everything = b"".join(pa.py_buffer(data).to_pybytes() for data in written).decode(errors="replace")
    everything += str([records(folder, name) for name in ("documents", "index", "rejected", "train")])
    assert "REDACTED_KEY" in everything
    assert not any(secret in everything for secret in (TOKEN[:-4], PASSWORD, "shopmail", "Ann Lee"))
    assert list(reasons(folder).values()).count("edits_secret") == 5


def test_a_stand_in_is_never_an_edit(built, leaky):
    edits = lines(built(leaky))
    assert any("REDACTED" in line["before"] for line in edits)
    for line in edits:
        changed = set(line["before"].split("\n")) ^ set(line["after"].split("\n"))
        changed |= {row for diff in line["history"] for row in diff.split("\n") if row.startswith(("+", "-"))}
        assert not any("REDACTED" in row or "example.com" in row for row in changed)


def test_both_sides_and_the_message_have_the_same_stand_ins(built, leaky):
    texts = [re.split("<commit_[a-z]+>", line["text"])[1:] for line in lines(built(leaky, COMMIT))]
    [parts] = [parts for parts in texts if parts[1].startswith("Use")]
    before, message, after = (set(re.findall(r"REDACTED\w+", part)) for part in parts)
    assert before == message == after and len(before) == 2


@pytest.mark.parametrize("skipped", [[], ["scrub"]])
def test_no_author_is_named(built, tmp_path, skipped):
    repo = Checkout(tmp_path / "api")
    repo.commit({"a.py": function("a")}, author="Grace Okoro")
    messages = {
        "Fix what Grace Okoro found\n\nSigned-off-by: Bo Lind <bo@shopmail.org>": "Fix what someone found",
        "Help Bo Lind (bo@shopmail.org)\nCo-authored-by: Cy Roy <cy@shopmail.org>": "Help someone (someone)",
        "Add @property for jdoe, thanks @cyroy": "Add @property for someone, thanks someone",
    }
    for number, message in enumerate(messages):
        repo.commit({f"m{number}.py": function(f"m{number}")}, message=message, author="jdoe")
    folder = built(repo.folder, COMMIT | {"run.skip": skipped})
    assert {re.search("<commit_msg>(.*)<commit_after>", it["text"])[1] for it in lines(folder)} == {*messages.values()}


def test_a_commit_that_is_partly_a_copy_gives_no_example_with_the_copy_in_its_history(built, tmp_path):
    copied = function("a") * 2
    commits = [{"o.py": function("o")}, {"a.py": copied}, {"b.py": copied, "c.py": function("c")}]
    folder = built(imported(tmp_path / "api.git", (("Change", files) for files in commits)))
    assert {line["path"] for line in lines(folder)} == {"a.py"}
