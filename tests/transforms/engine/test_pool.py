import os
import time
from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.engine import Channel, Key
from fimbeam.transforms.engine.pool import Pool

NAMES = Channel("names", str)


class Touch:
    """Makes the file that its task names, with the number of its process in it."""

    takes, gives, activity = (NAMES,), (NAMES,), "touch"

    def __repr__(self):
        return "Touch"

    def __call__(self, inputs, output):
        [name] = inputs[NAMES]
        if os.path.exists(name):
            raise RequestError(f"{name} is there already")
        Path(name).write_text(str(os.getpid()))
        output.send(NAMES, Key(name), name)


@pytest.fixture
def pool(tmp_path):
    with Pool(str(tmp_path / "work"), 2, lambda *_: None, {}) as pool:
        yield pool


def tasks_for(*paths):
    return [[NAMES.message(Key(str(path)), str(path))] for path in paths]


def test_a_large_job_begins_in_workers_before_its_tasks_are_asked_for_and_runs_each_once(pool, tmp_path):
    early, late = tmp_path / "early", tmp_path / "late"
    pool.begin(Touch(), tasks_for(early), job_bytes=100 * MIB)
    deadline = time.monotonic() + 60
    while not early.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    results = list(pool.run(Touch(), tasks_for(early, late)))
    assert sorted(NAMES.value(result.messages[0]) for result in results) == [str(early), str(late)]
    assert [result.tally.reused_tasks for result in results] == [0, 0]
    assert early.read_text() != str(os.getpid())


def test_a_small_job_starts_no_worker(pool, tmp_path):
    pool.begin(Touch(), tasks := tasks_for(path := tmp_path / "file"), job_bytes=MIB)
    assert len(list(pool.run(Touch(), tasks))) == 1
    assert path.read_text() == str(os.getpid())


def test_the_error_of_a_task_that_was_begun_early_is_the_job_s(pool, tmp_path):
    pool.begin(Touch(), tasks := tasks_for(tmp_path), job_bytes=100 * MIB)
    with pytest.raises(RequestError, match="is there already") as caught:
        list(pool.run(Touch(), tasks))
    assert pool.failure is caught.value
