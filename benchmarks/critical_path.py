"""Predicts the time of a build on more workers than this machine has, from the times of its tasks on two.

The stages follow each other. Each deals its tasks out as the pool does, and a worker's first task takes at least as
long as the first two did here, since it loads grammars or a tokenizer. What the launcher does between the stages is
taken as it is. The tokenizer's trainer has threads of its own, so it is timed again with one, for Amdahl's law.
Memory bandwidth and the disk are taken to keep up.
"""

import argparse
import heapq
import os
import sys
import tempfile
import time
from typing import NamedTuple

from fimbeam.pipeline.cli import console
from fimbeam.transforms.core.child import Child
from fimbeam.transforms.engine import pool
from fimbeam.transforms.engine.task import run_task

WORKERS = (1, 2, 8, 32, 64)


class Recorded(NamedTuple):
    activity: str
    tasks: list[float]
    on_one_thread: float = 0

    def seconds(self, workers):
        if self.on_one_thread:
            shared = 2 * (self.on_one_thread - self.tasks[0])
            return self.on_one_thread - shared + shared / workers
        first = sum(self.tasks[:2]) / len(self.tasks[:2])
        free_at = sorted(max(task, first) for task in self.tasks[:workers])
        for task in self.tasks[workers:]:
            heapq.heapreplace(free_at, free_at[0] + task)
        return max(free_at)


def on_one_thread(stage, task):
    os.environ["RAYON_NUM_THREADS"] = "1"
    child = Child()
    del os.environ["RAYON_NUM_THREADS"]
    with tempfile.TemporaryDirectory() as work:
        return sum(child.call(run_task, stage, work, task).tally.seconds.values())


class RecordingPool(pool.Pool):
    stages, waited = [], 0.0

    def call(self, function, *arguments):
        start = time.perf_counter()
        result = super().call(function, *arguments)
        self.calls.append((start, time.perf_counter() - start))
        return result

    def run(self, stage, tasks):
        start, self.calls = time.perf_counter(), []
        results = list(super().run(stage, tasks))
        if times := [seconds for _, seconds in sorted(self.calls)]:
            alone = on_one_thread(stage, tasks[0]) if stage.activity == "train" else 0
            self.stages.append(Recorded(stage.activity, times, alone))
            RecordingPool.waited += time.perf_counter() - start
        return iter(results)


if __name__ == "__main__":
    # So far this process has only imported, which kept its one thread busy.
    start = time.perf_counter() - time.thread_time()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    arguments = parser.parse_args()
    RecordingPool.calls, pool.Pool = [], RecordingPool
    sys.argv[1:] = ["build", arguments.input, "-o", arguments.output, "--workers=2"]
    if console():
        sys.exit(1)
    alone = time.perf_counter() - start - RecordingPool.waited
    rows = {"the launcher": [alone] * len(WORKERS)}
    for recorded in RecordingPool.stages:
        before = rows.get(recorded.activity, [0] * len(WORKERS))
        rows[recorded.activity] = [so_far + recorded.seconds(n) for so_far, n in zip(before, WORKERS, strict=True)]
    totals = list(map(sum, zip(*rows.values(), strict=True)))
    rows |= {"seconds": totals, "speed-up": [totals[0] / total for total in totals]}
    print(f"{'workers':<14}", *(f"{n:>7}" for n in WORKERS))
    for name, values in rows.items():
        print(f"{name:<14}", *(f"{value:>7.1f}" for value in values))
