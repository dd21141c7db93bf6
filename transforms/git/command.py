"""Runs git so that it asks nothing, and runs nothing that a repository's own files name."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.git.address import without_credentials

_USERS_OWN = ("GIT_CONFIG", "GIT_SSH", "GIT_SSL", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH")
"""Other variables of git's may point to another repository, as they do inside a hook."""
_ALWAYS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ALLOW_PROTOCOL": "",
    "LC_ALL": "C",
}
ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
UNCONFIGURED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_CONFIG_COUNT": "0",
    "GIT_ATTR_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
}
"""For reading, which must give the same on every machine."""
_SAID_LINES = 3
Variables = Mapping[str, str]


class GitFailed(Exception):
    """The message is git's own."""

    def __init__(self, said: bytes) -> None:
        lines = [line.strip() for line in said.decode(errors="replace").splitlines() if line.strip()]
        text = " ".join(re.sub(r"^(?:fatal|error): ", "", line) for line in lines[:_SAID_LINES])
        super().__init__(without_credentials(text)[:600].rstrip("."))


def environment(**variables: str) -> dict[str, str]:
    inherited = {key: it for key, it in os.environ.items() if not key.startswith("GIT_") or key.startswith(_USERS_OWN)}
    return inherited | _ALWAYS | variables


def git(*words: str, seconds: float | None = None, variables: Variables | None = None) -> str:
    """What the command prints."""
    with _started(words, variables or {}, subprocess.DEVNULL, subprocess.PIPE) as process:
        try:
            output, said = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise GitFailed(f"timed out after {seconds} seconds".encode()) from None
    if process.returncode:
        raise GitFailed(said)
    return os.fsdecode(output).removesuffix("\n")


@contextmanager
def streamed(*words: str, lines: Iterable[str], variables: Variables) -> Iterator[IO[bytes]]:
    """For long output. The `lines` go in through a file, so that neither side waits for the other."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
        given.writelines(f"{line}\n".encode() for line in lines)
        given.seek(0)
        with _started(words, variables, given, said) as process:
            yield process.stdout
            if process.wait():
                said.seek(0)
                raise GitFailed(said.read())


@contextmanager
def conversation(*words: str, variables: Variables) -> Iterator[Any]:
    """A process that answers each line that it is sent."""
    with _started(words, variables, subprocess.PIPE, subprocess.DEVNULL) as process:
        yield process


@contextmanager
def _started(words: Iterable[str], variables: Variables, stdin: Any, stderr: Any) -> Iterator[Any]:
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": stderr}
    try:
        # A session of its own has no terminal on which ssh could ask, and `/` has no configuration.
        process = subprocess.Popen(
            ["git", *words], env=environment(**variables), cwd="/", start_new_session=True, **pipes
        )
    except FileNotFoundError:
        raise RequestError("Reading a repository needs git. Install it, on a cluster's workers too.") from None
    with process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
