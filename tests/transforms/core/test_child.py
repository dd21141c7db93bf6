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
