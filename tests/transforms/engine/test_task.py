from collections import defaultdict
from dataclasses import dataclass

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.engine import Channel, Key, Output, Route, Slice, Tally
from fimbeam.transforms.engine.files import gather
from fimbeam.transforms.engine.job import Flow, Job
from fimbeam.transforms.engine.stage import Relay
from fimbeam.transforms.engine.task import Workers, run_task

ROWS = Channel("rows", Slice)


def grouped(messages):
    tasks = defaultdict(list)
    for message in messages:
        tasks[message.key].append(message)
    return tasks


def table_of(numbers):
    return pa.table({"hash": scramble(np.array(numbers, np.uint64))})


@pytest.mark.parametrize(("fan_out", "passes"), [(128, 1), (6, 2), (2, 5)])
def test_every_row_reaches_its_range_in_bounded_slices(tmp_path, fan_out, passes):
    route, work, messages = Route("r", 30, fan_out), str(tmp_path), []
    for source in range(20):
        output = Output(work, str(source))
        output.scatter(ROWS, route, table_of(range(source * 300, source * 300 + 300)))
        messages += output.finish().messages
    assert route.passes == passes
    for _ in range(passes - 1):
        results = [run_task(Relay([ROWS], [ROWS], {"r": route}), work, task) for task in grouped(messages).values()]
        assert max(len(result.messages) for result in results) <= fan_out
        assert len(results) <= route.buckets
        messages = [message for result in results for message in result.messages]
    buckets = sorted(
        (key.bucket, sorted(gather(list(map(ROWS.value, task)))["hash"].to_pylist()))
        for key, task in grouped(messages).items()
    )
    assert [number for number, _ in buckets] == list(range(30))
    assert [value for _, values in buckets for value in values] == sorted(table_of(range(6000))["hash"].to_pylist())


@dataclass(frozen=True)
class Count:
    name: str
    takes, gives, activity = (ROWS,), (), "count"

    def __call__(self, inputs, output):
        output.tally.count(self.name, amount=len(inputs.table(ROWS)))


def test_a_task_is_reused_only_for_the_same_settings_and_content(tmp_path):
    def run(name, numbers, neighbours):
        output = Output(str(tmp_path))
        output.store(table_of(neighbours))
        output.send(ROWS, Key("key"), output.store(table_of(numbers)))
        tally = run_task(Count(name), str(tmp_path), output.finish().messages).tally
        return tally.get(name), tally.reused_tasks

    assert run("a", [1, 2], [0]) == (2, 0)
    assert run("a", [1, 2], [1, 5]) == (2, 1)
    assert run("b", [1, 2], [0]) == (2, 0)
    assert run("a", [1, 3], [0]) == (2, 0)


def test_a_channel_that_a_stage_does_not_take_is_refused_as_the_graph_is_made(tmp_path):
    stray = Flow([Channel("stray", int)], beam.Pipeline("FnApiRunner") | beam.Impulse())
    with pytest.raises(TypeError, match="Count does not take stray"):
        Job(Workers(str(tmp_path))).run(Count("a"), stray)


def test_time_is_put_down_to_the_innermost_name(monkeypatch):
    monkeypatch.setattr("time.perf_counter", iter([0, 1, 4, 10]).__next__)
    tally = Tally()
    with tally.timing("outer"), tally.timing("inner"):
        pass
    monkeypatch.undo()
    assert tally.seconds == {"inner": 3, "outer": 7}
