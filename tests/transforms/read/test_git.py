import pytest

from fimbeam.transforms.core.errors import RequestError
from tests.repositories import git
from tests.samples import write, write_files
from tests.transforms.read.helpers import jsonl, names, read, reasons, tarred

pytestmark = pytest.mark.usefixtures("plain_git")


def checkout(folder, files):
    git(write_files(folder, files), "init")
    return folder


def test_what_git_ignores_is_skipped_unless_it_is_tracked(tmp_path):
    files = dict.fromkeys(["源码/main.go", 'a "b"\n.py', "build/x.py", "build/kept.py", "sub/x.gen.py", "gone.py"], "x")
    proj = checkout(tmp_path / "p", files | {".gitignore": "build/\n*.gen.py\n"})
    git(proj, "add", "-f", "build/kept.py", "gone.py")
    (proj / "gone.py").unlink()
    assert names(read(proj)) == [("p", 'a "b"\n.py'), ("p", "build/kept.py"), ("p", "源码/main.go")]
    assert reasons(read(proj)) == {".gitignore": "unknown_type"}
    assert len(names(read(proj, gitignore=False))) == 5


def test_each_checkout_and_submodule_is_a_repo_with_its_own_rules(tmp_path):
    library = checkout(tmp_path / "library", {"l.gen.py": "x"})
    git(library, "add", ".")
    git(library, "commit", "-m", "Start")
    app = checkout(tmp_path / "all/org/app", {"a.py": "x", "a.gen.py": "x", ".gitignore": "*.gen.py"})
    git(app, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    checkout(app / "inner", {"i.gen.py": "x"})
    write(tmp_path / "all/loose.py", "x")
    assert names(read(tmp_path / "all")) == [
        ("all", "loose.py"),
        ("org/app", "a.py"),
        ("org/app/inner", "i.gen.py"),
        ("org/app/lib", "l.gen.py"),
    ]


def test_an_archive_has_the_repos_of_its_tree(tmp_path):
    files = {"all/a.py": "x", "all/org/app/.git/hook.sh": "x", "all/org/app/src/b.py": "x"}
    expected = [("all", "a.py"), ("org/app", "src/b.py")]
    assert names(read(write_files(tmp_path, files) / "all")) == expected
    assert names(read(write(tmp_path / "x.tar", tarred(files)))) == expected


def test_a_subfolder_follows_its_checkout_unless_it_is_ignored_whole(tmp_path):
    files = dict.fromkeys(["src/a.py", "src/a.gen.py", "env/e.py", "corpus/.gitkeep", "corpus/c.py"], "x")
    files |= {"data/README.md": "x", "data/a.jsonl": jsonl([{"text": "x"}])}
    checkout(tmp_path, files | {".gitignore": "*.gen.py\nenv\ncorpus/*\n!.gitkeep\n*.jsonl"})
    assert names(read(tmp_path / "src")) == [("src", "a.py")]
    assert names(read(tmp_path / "env")) == [("env", "e.py")]
    assert names(read(tmp_path / "corpus")) == [("corpus", "c.py")]
    assert names(read(tmp_path / "data")) == names(read(tmp_path / "**/*.jsonl")) == [("", "")]
    assert names(read(tmp_path / "**/*.py")) == [(tmp_path.name, "src/a.py")]


def test_a_checkouts_configuration_neither_runs_a_command_nor_moves_the_tree(tmp_path, monkeypatch):
    proj, marker = checkout(tmp_path / "p", {"a.py": "x"}), tmp_path / "ran"
    git(proj, "add", ".")
    write(proj / "b.py", "x")
    git(proj, "config", "core.fsmonitor", f"touch '{marker}' #")
    git(proj, "ls-files", "--others")
    marker.unlink()
    git(proj, "config", "core.worktree", checkout(tmp_path / "other", {"o.py": "x"}))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert names(read(proj)) == [("p", "a.py"), ("p", "b.py")]
    assert not marker.exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "there is no git"), ("echo 'fatal: detected dubious ownership' >&2; exit 128", "dubious ownership")],
)
def test_without_gits_answer_the_run_stops_and_names_the_way_out(tmp_path, monkeypatch, script, message):
    proj = checkout(tmp_path / "p", {"a.py": "x"})
    if script:
        write(tmp_path / "bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(RequestError, match=message) as error:
        read(proj)
    assert "read.gitignore = false" in str(error.value)
    assert names(read(proj, gitignore=False)) == [("p", "a.py")]
