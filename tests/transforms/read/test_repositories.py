"""Repositories as inputs."""

import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.read.repository_lists import input_names
from fimbeam.transforms.read.settings import ReadSettings
from tests.repositories import AFTER, BEFORE, CUT_OFF, Checkout, git, git_server
from tests.samples import write
from tests.transforms.read.helpers import documents, names, read, reasons

pytestmark = pytest.mark.usefixtures("plain_git")
LOGIN = "me:s3cret-w0rd"


def texts(spec, **keys):
    return {document.path: document.text for document in documents(read(spec, **keys))}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """A checkout, and its bare clone in `shop/api.git` beside it."""
    checkout = Checkout(tmp_path_factory.mktemp("repositories") / "api")
    checkout.first = checkout.commit({"a.py": "first = 1\n"})
    checkout.git("tag", "-a", "v1", "-m", "One")
    checkout.git("branch", "release/1")
    checkout.commit({"a.py": "second = 2\n"}, AFTER)
    checkout.clone = checkout.bare(checkout.folder.parent / "shop/api.git")
    write(checkout.folder / "a.py", "unsaved = 3\n")
    return checkout


@pytest.fixture(scope="module")
def site(api):
    with git_server(api.folder.parent, LOGIN) as address:
        yield address


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return path


@pytest.mark.parametrize("form", ["bare", "checkout", "file", "http", "ssh"])
def test_each_form_takes_each_kind_of_revision(api, site, form, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", str(script(tmp_path / "ssh", 'for last; do :; done; exec sh -c "$last"')))
    spec = {
        "bare": api.clone,
        "checkout": api.folder,
        "file": api.folder.as_uri(),
        "http": f"http://{LOGIN}@{site}/shop/api.git",
        "ssh": f"git@127.0.0.1:{api.clone}",
    }[form]
    assert texts(spec) == {"a.py": "unsaved = 3\n" if form == "checkout" else "second = 2\n"}
    assert texts(spec, cut_off=CUT_OFF) == {"a.py": "first = 1\n"}
    for revision in ("v1", "release/1", "main~1", api.first, api.first[:8]):
        assert texts(f"{spec}@{revision}") == {"a.py": "first = 1\n"}, revision
    for revision in ("v2", "abcdef12", "--output=x"):
        with pytest.raises(RequestError, match=f"no branch, tag or commit '{revision}'"):
            read(f"{spec}@{revision}")


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_a_commit_gives_the_records_of_its_checkout(tmp_path, options):
    checkout = Checkout(tmp_path / "api", *options)
    (checkout.folder / "link.py").symlink_to("src/a.py")
    files = {"src/a.py": "a = 1\r\n", 'src/源 "码"\n.go': "package a\n", "gen/b.py": "b = 1\n", "logo.png": b"\x89"}
    files |= {"big.py": "x" * 2000, ".gitattributes": "gen/** linguist-generated\n", "lib/LICENSE": "Ours alone.\n"}
    checkout.commit(files | {"lib/c.py": "c = 1\n", "latin.py": "é = 1 # déjà vu\n".encode("utf-16")})
    from_disk, from_commit = (read(it, max_file_bytes=1000) for it in (checkout.folder, f"{checkout.folder}@main"))
    assert sorted(from_commit, key=repr) == sorted(from_disk, key=repr)
    assert reasons(from_commit)["link.py"] == "link" and any(it.attributes for it in documents(from_commit))


def test_the_users_credential_helper_is_asked_and_never_given_a_urls_password(site, tmp_path, monkeypatch):
    store = write(tmp_path / "credentials", f"http://{LOGIN}@{site}\n")
    config = write(tmp_path / "config", f"[credential]\nhelper = store --file {store}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    assert names(read(f"http://{site}/shop/api.git")) == [("shop/api", "a.py")]
    store.unlink()
    assert names(read(f"http://{LOGIN}@{site}/shop/api.git")) and not store.exists()


@pytest.mark.parametrize("login", ["", "wr0ng-token@", "me:wr0ng@"])
def test_missing_or_wrong_credentials_are_an_error_and_never_a_question(site, login, tmp_path, monkeypatch):
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(script(tmp_path / "ask", f"touch {tmp_path}/asked")))
    with pytest.raises(RequestError, match=f"Cannot read the repository http://{site}/shop/api.git: ") as refusal:
        read(f"http://{login}{site}/shop/api.git")
    assert "wr0ng" not in str(refusal.value) and not (tmp_path / "asked").exists()


def test_an_absent_repository_is_a_wrong_request_and_a_dead_server_may_pass(site):
    with pytest.raises(RequestError, match=r"not found.*read\.quarantine"):
        read(f"http://{LOGIN}@{site}/shop/gone.git")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://{LOGIN}@127.0.0.1:{closed.getsockname()[1]}/api.git"
        with pytest.raises(JobError, match="run the same command again"):
            read(url)
        [reject] = read(url, quarantine=True)
    assert (reject.repo, reject.reason) == ("api", "unreachable_repository") and "s3cret" not in reject.detail


def test_a_clone_is_removed_even_if_its_process_is_killed(api, site, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    url = f"http://{LOGIN}@{site}/shop/api.git"
    assert names(read(url)) and not list(tmp_path.iterdir())
    program = (
        "import os; from fimbeam.transforms.git import address, opening\n"
        f"with opening.opened(address.address_of({url!r}), {api.first!r}, True):\n"
        "    os.system('grep -rc s3cret $TMPDIR'); os.kill(os.getpid(), 9)"
    )
    counts = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert counts and all(count.endswith(":0") for count in counts)
    deadline = time.monotonic() + 30
    while list(tmp_path.iterdir()):
        assert time.monotonic() < deadline


def test_submodules_lfs_pointers_and_missing_objects_are_rejected_by_name(tmp_path):
    checkout = Checkout(tmp_path / "api")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    first = checkout.commit({"a.py": "a = 1\n", "large.py": "b = 2\n" * 500, "model.py": pointer})
    checkout.git("update-index", "--add", "--cacheinfo", f"160000,{first},lib")
    checkout.git("commit", "-m", "Add a submodule")
    checkout.git("config", "uploadpack.allowFilter", "true")
    partial = checkout.bare(tmp_path / "partial.git", "--filter=blob:limit=1k")
    assert reasons(read(partial)) == {"lib": "submodule", "model.py": "lfs_pointer", "large.py": "missing_object"}


def test_a_shallow_clone_must_reach_the_cut_off(api, tmp_path):
    shallow = api.bare(tmp_path / "api.git", "--depth=1")
    assert texts(shallow) == {"a.py": "second = 2\n"} == texts(shallow, cut_off="2027-01-01")
    with git_server(tmp_path) as site:
        for spec in (shallow, f"http://{site}/api.git"):
            with pytest.raises(RequestError, match="git fetch --unshallow"):
                read(spec, cut_off=CUT_OFF)


def test_trees_that_stand_for_billions_of_files_are_refused(tmp_path):
    checkout = Checkout(tmp_path / "api")
    tree = checkout.git("rev-parse", checkout.commit({"a.py": "a = 1\n"}) + "^{tree}")
    for _ in range(9):
        listing = "".join(f"040000 tree {tree}\t{name}\n" for name in range(10))
        tree = subprocess.check_output(["git", "-C", checkout.folder, "mktree"], input=listing, text=True).strip()
    with pytest.raises(RequestError, match="more than 10,000,000 files"):
        read(f"{checkout.folder}@{checkout.git('commit-tree', '-m', 'Many', tree)}")


@pytest.mark.parametrize(
    ("cut_off", "text"),
    [
        ("2026-09-01", "first"),
        ("2026-09-02", "second"),
        ("2026-09-01T12:00", "first"),
        ("2026-09-01 12:00-01:00", "second"),
    ],
)
def test_a_cut_off_is_the_start_of_its_day_in_utc(api, cut_off, text):
    assert texts(api.clone, cut_off=cut_off)["a.py"].startswith(text)


def test_a_cut_off_is_refused_where_it_cannot_hold(api, tmp_path):
    for spec in (write(tmp_path / "plain/a.py", "a = 1\n").parent, api.folder / "a.py", api.folder.parent):
        with pytest.raises(RequestError, match="is not a git repository"):
            read(spec, cut_off=CUT_OFF)
    for wrong in ("01/09/2026", "2026-13-01", "last week"):
        with pytest.raises(RequestError, match="Write it as 2026-09-01"):
            ReadSettings(cut_off=wrong)


def test_no_line_from_after_the_cut_off_is_read_across_rebases_and_merges(tmp_path):
    checkout = Checkout(tmp_path / "api")
    checkout.commit({"base.py": "early = 1\n"}, "2026-01-01T00:00:00Z")
    for branch in ("merged", "rebased", "redated"):
        checkout.git("switch", "-c", branch, "main")
        checkout.commit({f"{branch}.py": "old_branch = 1\n"}, "2026-05-01T00:00:00Z")
    checkout.git("switch", "main")
    checkout.commit({"main.py": "early = 2\n"}, BEFORE)
    # An amended commit keeps the date on which it was first written.
    checkout.commit({"amended.py": "late = 1\n"}, BEFORE, committed=AFTER)
    checkout.commit({"base.py": "late = 2\n"}, AFTER)
    checkout.git("merge", "merged", written=AFTER)
    for branch, options in (("rebased", ()), ("redated", ("--committer-date-is-author-date",))):
        checkout.git("rebase", *options, "main", branch, written=AFTER)
        checkout.git("branch", "--force", "main")
    assert git(checkout.folder, "log", "-1", "--format=%cs", "main") == "2026-05-01"
    assert texts(f"{checkout.folder}@main", cut_off=CUT_OFF) == {"base.py": "early = 1\n", "main.py": "early = 2\n"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["@", ""])
def test_a_list_stands_for_its_repositories(api, encoding, line_end, mark):
    lines = ["# Ours", "", "  https://git.example.com/a.git@v1  # the old one", "shop/api.git", f"{api.folder}@v1", ""]
    path = write(api.folder.parent / "repos.TXT", line_end.join(lines).encode(encoding))
    expected = ["https://git.example.com/a.git@v1", str(api.clone), f"{api.folder}@v1"]
    assert input_names([f"{mark}{path}"], ReadSettings()) == expected


def test_a_wrong_list_is_refused_and_other_text_is_no_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("repos.txt"), "https://git.example.com/a.git\nhtps://me:s3cret@git.example.com/b.git\n")
    with pytest.raises(RequestError, match=r"Line 2 of repos\.txt is not a git repository: htps://me@git"):
        input_names(["repos.txt"], ReadSettings())
    assert input_names(["repos.txt"], ReadSettings(kind="source")) == [str(tmp_path / "repos.txt")]
    write(Path("notes.txt"), "See https://git.example.com/a.git\n")
    assert input_names(["notes.txt"], ReadSettings()) == [str(tmp_path / "notes.txt")]
    for name, cause in (("gone.txt", "No such file"), (write(Path("empty.txt"), "\n# none\n"), "lists no repository")):
        with pytest.raises(RequestError, match=cause):
            input_names([f"@{name}"], ReadSettings())
