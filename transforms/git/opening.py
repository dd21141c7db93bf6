"""From an address to a commit, and to a private repository that holds it.

The private one borrows a local repository's objects, or is filled from a remote one. So it never has their
configuration, attributes or hooks.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fimbeam.transforms.core.errors import JobError, RequestError, one_line
from fimbeam.transforms.git.address import Address, git_folder
from fimbeam.transforms.git.command import ONLINE, UNCONFIGURED, GitFailed, git
from fimbeam.transforms.git.repository import Repository, Unusable

_ANSWER_SECONDS = 120
_OPTIONS = (
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={5 * _ANSWER_SECONDS}",
)
_REVISION = re.compile(r"(?P<name>[^~^]*)(?P<steps>.*)", re.DOTALL)
_HASH = re.compile(r"[0-9a-fA-F]{4,64}")
_HASH_FORMATS = {40: "sha1", 64: "sha256"}
_PASSING = re.compile(
    r"(?i)timed out|too slow|could(?:n't| not) (?:resolve|connect)|(?:failed|unable) to (?:connect|look up)"
    r"|connection (?:refused|reset|closed)|unreachable|no route|early EOF|hung up|unexpected disconnect|empty reply"
    r"|RPC failed|error: (?:5\d\d|429|408)|no space left"
)


def pinned(address: Address) -> str:
    """Its revision in a form that cannot move, so that every worker reads the same commit."""
    revision = address.revision or "HEAD"
    if not address.is_remote:
        return _commit(git_folder(address.location), revision)
    name, steps = _name_and_steps(revision)
    wanted = [f"{prefix}{name}" for prefix in ("", "refs/", "refs/tags/", "refs/heads/")]
    listed = _online(address, "ls-remote", "--", address.location, *wanted, seconds=_ANSWER_SECONDS)
    hashes = {ref: found for found, ref in map(str.split, listed.splitlines())}
    if found := next(filter(None, map(hashes.get, wanted)), ""):
        return found + steps
    if not _HASH.fullmatch(name):
        raise _no_commit(revision)
    return revision.lower()


@contextmanager
def opened(address: Address, pin: str, needs_history: bool) -> Iterator[Repository]:
    name, steps = _name_and_steps(pin)
    with _temporary_folder() as folder:
        try:
            hash_format = _HASH_FORMATS.get(len(name), "sha1")
            git("init", "--bare", "--template=", f"--object-format={hash_format}", folder, variables=UNCONFIGURED)
            if address.is_remote:
                _fetch(address, folder, name, needs_history or bool(steps))
            else:
                _borrow(address, folder)
            with Repository(folder, _commit(folder, pin)) as repository:
                yield repository
        except GitFailed as failure:
            raise Unusable(f"git says: {failure}", "Mend it, or give its URL") from None


@contextmanager
def reaching(address: Address, quarantine: bool) -> Iterator[list[str]]:
    """Turns `Unusable` into the error that the user sees. With `quarantine`, its cause joins the list instead."""
    faults: list[str] = []
    try:
        yield faults
    except Unusable as fault:
        faults.append(one_line(fault.cause))
        if quarantine:
            return
        error = JobError if fault.may_pass else RequestError
        raise error(
            f"Cannot read the repository {address}: {faults[0]}. "
            f"{fault.remedy}. With read.quarantine = true, a build goes on without it."
        ) from None


def _commit(folder: str, revision: str) -> str:
    try:
        return git(f"--git-dir={folder}", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitFailed as failure:
        if "Needed a single revision" in str(failure):
            raise _no_commit(revision) from None
        raise Unusable(f"git says: {failure}", "Mend it, or give its URL") from None


def _no_commit(revision: str) -> Unusable:
    if revision == "HEAD":
        return Unusable("its default branch has no commit", "Name a branch after an @")
    return Unusable(f"it has no branch, tag or commit {revision!r}", "Check what follows the @")


def _name_and_steps(revision: str) -> tuple[str, str]:
    """`main~2` is the name `main` and the steps `~2`."""
    match = _REVISION.fullmatch(revision)
    assert match
    return match["name"], match["steps"]


def _borrow(address: Address, folder: str) -> None:
    source = git_folder(address.location)
    paths = git(f"--git-dir={source}", "rev-parse", "--git-path", "objects", "--git-path", "shallow")
    objects, shallow = paths.split("\n")
    Path(folder, "objects/info/alternates").write_bytes(os.fsencode(objects))
    with suppress(FileNotFoundError):
        shutil.copyfile(shallow, Path(folder, "shallow"))


def _fetch(address: Address, folder: str, name: str, needs_history: bool) -> None:
    command = (f"--git-dir={folder}", "fetch", "--quiet", "--no-tags", "--update-shallow", "--no-write-fetch-head")
    if len(name) in _HASH_FORMATS:
        try:
            _online(address, *command, *["--depth=1"] * (not needs_history), "--", address.location, name)
            return
        except Unusable as fault:
            # Some servers hand out only whole branches.
            if fault.may_pass:
                raise
    _online(address, *command, "--", address.location, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")


def _online(address: Address, *words: str, seconds: float | None = None) -> str:
    # A credential helper would store what the URL holds.
    options = (*_OPTIONS, *["credential.helper="] * address.has_credentials)
    try:
        return git(*(word for option in options for word in ("-c", option)), *words, seconds=seconds, variables=ONLINE)
    except GitFailed as failure:
        if _PASSING.search(str(failure)):
            raise Unusable(str(failure), "Check the URL, and run the same command again", may_pass=True) from None
        raise Unusable(str(failure), "Check the URL, and that `git clone` takes it without a question") from None


@contextmanager
def _temporary_folder() -> Iterator[str]:
    """A clone holds unscrubbed text. So a shell removes it, which it does even if this process is killed."""
    folder = tempfile.mkdtemp(prefix="fimbeam-git-")
    remover = ["/bin/sh", "-c", 'read -r _; command -p rm -rf -- "$0"', folder]
    with subprocess.Popen(remover, stdin=subprocess.PIPE, start_new_session=True):
        yield folder
