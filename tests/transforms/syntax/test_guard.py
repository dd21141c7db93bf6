import os
import signal
import time

from fimbeam.transforms.syntax.guard import guarded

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


def test_only_a_file_that_kills_two_children_is_rejected(tmp_path):
    assert outcomes(tmp_path, "a", "killed", "crash", "b") == [("a", 1), ("killed", 2), ("parser_crash", 2), ("b", 1)]


def test_the_second_attempt_follows_no_other_file(tmp_path):
    assert outcomes(tmp_path, "a", "fragile", "b") == [("a", 1), ("fragile", 2), ("b", 1)]


def test_a_time_out_is_not_tried_again(tmp_path):
    assert outcomes(tmp_path, "hang", seconds=1) == [("parser_timeout", 1)]


def test_a_child_that_is_killed_while_idle_costs_no_file(tmp_path):
    (child,) = guarded(os.getpid, [()], 60)
    os.kill(child, signal.SIGKILL)
    assert outcomes(tmp_path, "a", "b") == [("a", 1), ("b", 1)]
