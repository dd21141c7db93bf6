"""Every example lies on the way from its commit's parent to the commit.

`FIMBEAM_TEST_REPOSITORIES` may name real repositories to replay as well, separated as in `PATH`.
"""

import json
import os
import re
import subprocess
from functools import lru_cache
from itertools import groupby

import pytest

from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.read.text import decode
from tests.built import examples, lines, records
from tests.repositories import git

REAL = list(filter(None, os.environ.get("FIMBEAM_TEST_REPOSITORIES", "").split(os.pathsep)))


@lru_cache(256)
def stored(repository, commit, path):
    shown = subprocess.run(["git", "-C", repository, "cat-file", "blob", f"{commit}:{path}"], capture_output=True)
    text = normal_text(decode(shown.stdout)) if shown.stdout.strip() else ""
    return text.removesuffix("\n").split("\n") if text else []


def hunks_in(diff):
    """The number of each one's first line, and its lines with their signs."""
    found = re.findall(r"^@@ -(\d+),(\d+) .*\n((?:[-+ ].*\n)*)", diff, re.MULTILINE)
    return [(int(start) - (count != "0"), body.split("\n")[:-1]) for start, count, body in found]


def changed_runs(diff):
    for start, body in hunks_in(diff):
        for is_changed, run in groupby(body, lambda line: line[0] != " "):
            run = list(run)
            if is_changed:
                yield start, run
            start += len(side(run, "- "))


def side(body, signs):
    return [line[1:] for line in body if line[0] in signs]


def patched(file, diff):
    [(start, body)] = hunks_in(diff)
    old = side(body, "- ")
    assert file[start : start + len(old)] == old
    return file[:start] + side(body, "+ ") + file[start + len(old) :]


def finished(state, parent, diff):
    """The file once the rest of the diff is applied. Each hunk may be done, begun or untouched, and nothing else."""
    ends, old_at, result = {0}, 0, []
    for start, body in [*changed_runs(diff), (len(parent), [])]:
        same, removed, added = parent[old_at:start], side(body, "-"), side(body, "+")
        ends = {end + len(same) for end in ends if state[end : end + len(same)] == same}
        ends = {end + size for end in ends for size in range(len(added) + 1) if state[end : end + size] == added[:size]}
        rests = [removed[gone:] for gone in range(len(removed) + 1)]
        ends = {end + len(rest) for end in ends for rest in rests if state[end : end + len(rest)] == rest}
        old_at, result = start + len(removed), result + same + added
    assert len(state) in ends
    return result


@pytest.mark.parametrize("stops", ["predictable", "uniform"])
@pytest.mark.parametrize("repository", ["", *REAL])
def test_history_target_and_the_rest_lead_from_the_parent_to_the_commit(built, shop, repository, stops):
    repository = repository or shop
    settings = {"run.skip": ["scrub", "dedup"], "select.exclude_paths": ["*.ipynb"], "next_edit.stops": stops}
    folder = built(repository, settings | {"output.formats": ["parquet", "jsonl", "documents"]})
    diffs = {(it["commit"], it["path"]): it["text"] for it in records(folder, "documents")}
    first_lines = {it.id: json.loads(it.extras["moments"][0])["line"] for it in examples(folder)}
    replayed = sorted(lines(folder), key=lambda line: line["commit"])
    assert len(replayed) > 150 and (repository != shop or len({line["language"] for line in replayed}) == 3)
    for line in replayed:
        commit, files = line["commit"], {}
        for diff in line["history"]:
            path = re.search(r"^\+\+\+ b/(.*)", diff, re.MULTILINE)[1]
            files[path] = patched(files[path] if path in files else stored(repository, f"{commit}^", path), diff)
        file = files.get(line["path"], stored(repository, f"{commit}^", line["path"]))
        start, (before, after) = first_lines[line["id"]], (line[name].split("\n")[:-1] for name in ("before", "after"))
        assert file[start : start + len(before)] == before
        files[line["path"]] = file[:start] + after + file[start + len(before) :]
        for path, state in files.items():
            parent = stored(repository, f"{commit}^", path)
            assert finished(state, parent, diffs[commit, path]) == stored(repository, commit, path)


def test_the_replay_notices_a_line_that_the_commit_does_not_have():
    diff = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    assert finished(["a", "b"], ["a", "b"], diff) == finished(["a", "c"], ["a", "b"], diff) == ["a", "c"]
    with pytest.raises(AssertionError):
        finished(["a", "x"], ["a", "b"], diff)


def test_git_applies_the_history(edits, shop, tmp_path):
    git(tmp_path, "clone", "--quiet", shop, "checkout")
    for line in sorted(lines(edits), key=lambda line: -len(line["history"]))[:5]:
        git(tmp_path / "checkout", "checkout", "--force", f"{line['commit']}^")
        for diff in line["history"]:
            (tmp_path / "edit.diff").write_text(diff)
            git(tmp_path / "checkout", "apply", tmp_path / "edit.diff")
        assert line["before"] in (tmp_path / "checkout" / line["path"]).read_text()
