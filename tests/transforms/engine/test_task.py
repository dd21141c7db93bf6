from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest

from fimbeam.transforms.core.draws import scramble
from fimbeam.transforms.engine.route import Route, destination
from fimbeam.transforms.engine.slices import gather
from fimbeam.transforms.engine.task import Output, Relay, run_task


def grouped(slices):
    groups = defaultdict(list)
    for piece in slices:
        groups[piece.key].append(piece)
    return groups


def table_of(numbers):
    return pa.table({"hash": scramble(np.array(numbers, np.uint64))})


@pytest.mark.parametrize(("fan_out", "passes"), [(128, 1), (6, 2), (2, 5)])
def test_every_row_reaches_its_range_in_bounded_slices(tmp_path, fan_out, passes):
    route, work, slices = Route("r", 30, fan_out), str(tmp_path), []
    for source in range(20):
        output = Output(work, str(source))
        output.scatter(route, "rows", table_of(range(source * 300, source * 300 + 300)))
        slices += output.finish().slices
    assert route.passes == passes
    for _ in range(passes - 1):
        results = [run_task(Relay((route,)), work, group) for group in grouped(slices).values()]
        assert max(len(result.slices) for result in results) <= fan_out
        assert len(results) <= route.buckets
        slices = [piece for result in results for piece in result.slices]
    buckets = sorted(
        (destination(key)[1], sorted(gather(group, "rows")["hash"].to_pylist()))
        for key, group in grouped(slices).items()
    )
    assert [number for number, _ in buckets] == list(range(30))
    assert [value for _, values in buckets for value in values] == sorted(table_of(range(6000))["hash"].to_pylist())


@dataclass(frozen=True)
class Count:
    name: str

    def __call__(self, slices, output):
        output.tally.count(self.name, len(gather(slices, "rows")))


def test_a_task_is_reused_only_for_the_same_settings_and_content(tmp_path):
    def run(name, numbers, neighbour):
        output = Output(str(tmp_path), "source")
        output.put("other", "rows", table_of([neighbour]))
        output.put("key", "rows", table_of(numbers))
        tally = run_task(Count(name), str(tmp_path), output.finish().slices[1:]).tally
        return tally.counts, "tasks/reused" in tally.effort

    assert run("a", [1, 2], 0) == ({"a": 2}, False)
    assert run("a", [1, 2], 1) == ({"a": 2}, True)
    assert run("b", [1, 2], 0) == ({"b": 2}, False)
    assert run("a", [1, 3], 0) == ({"a": 2}, False)
