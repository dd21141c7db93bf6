import os
import signal
import time

import pytest

from fimbeam.transforms.core.child import Child, ChildDied


def test_a_child_lasts_until_it_dies_and_then_starts_again():
    child = Child()
    first = child.call(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        child.call(int, "x")
    assert child.call(os.getpid) == first != os.getpid()
    with pytest.raises(ChildDied, match="exit status 3") as crash:
        child.call(os._exit, 3)
    with pytest.raises(ChildDied) as hang:
        child.call(time.sleep, 60, seconds=0.05)
    assert (crash.value.timed_out, hang.value.timed_out) == (False, True)
    assert child.call(os.getpid) != first


def interrupt_parent(answer):
    os.kill(os.getppid(), signal.SIGUSR1)
    time.sleep(0.5)
    return answer


def test_an_interrupted_call_leaves_no_answer_for_the_next():
    child, usual = Child(), signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            child.call(interrupt_parent, "stale")
    finally:
        signal.signal(signal.SIGUSR1, usual)
    assert child.call(str, "fresh") == "fresh"


def halved(number):
    return os._exit(3) if number < 0 else number // 2


def test_many_calls_are_answered_in_order_past_a_fatal_one():
    child = Child()
    assert child.map(halved, [(2,), (4,), (6,)], 0) == [1, 2, 3]
    first, error, third, death, last = child.map(halved, [(2,), ("x",), (6,), (-1,), (8,)], 0)
    assert (first, type(error), third, str(death)) == (1, TypeError, 3, "exit status 3")
    assert last == 4


def doze_once(marker, answer):
    if not marker.exists():
        marker.touch()
        time.sleep(60)
    return answer


def test_a_death_that_does_not_recur_costs_none_of_many_calls(tmp_path):
    assert Child().map(doze_once, [(tmp_path / "dozed", answer) for answer in "abc"], 0.5) == ["a", "b", "c"]
