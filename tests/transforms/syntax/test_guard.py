import os
import signal
import sys
import time

import pytest

from fimbeam.transforms.core.shortage import Shortage
from fimbeam.transforms.syntax.guard import guarded, start_parser

_parsed = []


def parse(folder, name):
    """Notes each attempt, and then behaves as the name says."""
    with (folder / name).open("a") as attempts:
        attempts.write("x")
    is_first = (folder / name).read_text() == "x"
    if name == "crash" or (name == "killed" and is_first) or (name == "fragile" and _parsed):
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "hang":
        time.sleep(600)
    _parsed.append(name)
    return name


def outcomes(folder, *names, seconds=60):
    """For each name, the answer or the reason for rejection, and the number of attempts."""
    answers = guarded(parse, [(folder, name) for name in names], seconds)
    attempts = [len((folder / name).read_text()) for name in names]
    return [(getattr(answer, "reason", answer), count) for answer, count in zip(answers, attempts, strict=True)]


def test_only_a_file_that_kills_every_child_is_rejected(tmp_path):
    assert outcomes(tmp_path, "a", "killed", "crash", "b") == [("a", 2), ("killed", 2), ("parser_crash", 2), ("b", 1)]


def test_the_last_attempt_follows_no_other_file(tmp_path):
    assert outcomes(tmp_path, "a", "fragile", "b") == [("a", 2), ("fragile", 3), ("b", 1)]


def test_a_time_out_is_not_tried_again_once_its_file_is_known(tmp_path):
    assert outcomes(tmp_path, "a", "hang", "b", seconds=1) == [("a", 2), ("parser_timeout", 2), ("b", 1)]


def test_a_child_that_is_killed_while_idle_costs_no_file(tmp_path):
    (child,) = guarded(os.getpid, [()], 60)
    os.kill(child, signal.SIGKILL)
    assert outcomes(tmp_path, "a", "b") == [("a", 1), ("b", 1)]


@pytest.fixture
def before_each_child(tmp_path, monkeypatch):
    """Has every child from now on run some shell commands before it starts."""

    def arrange(commands):
        (script := tmp_path / "python").write_text(f'#!/bin/sh\n{commands}\nexec "{sys.executable}" "$@"\n')
        script.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(script))
        children.append(start_parser(__name__))

    children = []
    yield arrange
    children.pop().close()


@pytest.mark.parametrize("fault", ["exit 127", "kill -KILL $$", "kill -SEGV $$"])
def test_a_child_that_cannot_start_fails_the_job_at_once(tmp_path, before_each_child, fault):
    before_each_child(f"printf x >> {tmp_path}/starts; {fault}")
    with pytest.raises(Shortage, match="The parser's process cannot run"):
        outcomes(tmp_path, *"abcdef")
    assert (tmp_path / "starts").read_text() == "xxx"


def crash_without_memory(source):
    """As tree-sitter does."""
    try:
        return len(source * 300)
    except MemoryError:
        os.kill(os.getpid(), signal.SIGSEGV)


def test_a_crash_for_lack_of_memory_is_no_verdict(before_each_child):
    before_each_child("ulimit -d 400000")
    with pytest.raises(Shortage, match="Memory ran out"):
        guarded(crash_without_memory, [(b"x" * 2_000_000,)], 60)
