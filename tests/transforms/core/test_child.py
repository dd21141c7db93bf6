import os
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
