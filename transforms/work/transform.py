"""Beam wiring for tasks. Between steps flows a PCollection of `Result`s: slices and a tally."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from fimbeam.transforms.core import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.work.launch import Launch, reporting
from fimbeam.transforms.work.ledger import PAGES, read_page, write_ledger, write_page
from fimbeam.transforms.work.pool import Pool
from fimbeam.transforms.work.route import Route
from fimbeam.transforms.work.slices import Slice
from fimbeam.transforms.work.tally import Tally, total
from fimbeam.transforms.work.task import Relay, Result, Task, run_task


class _InWorkFolder(beam.DoFn):
    def __init__(self, work: str) -> None:
        self.work = work
        self.launch = Launch.open.get(work)

    def setup(self) -> None:
        if self.launch:
            self.launch.join()


class _Call(_InWorkFolder):
    """A `Map` whose function reads or writes work files."""

    def process(self, element: Any, function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
        with reporting() if self.launch else nullcontext():
            result = function(element, *arguments)
        yield result


class RunTask(_InWorkFolder):
    def __init__(self, step: str, task: Task, work: str) -> None:
        super().__init__(work)
        self.step = step
        self.task = task

    def start_bundle(self) -> None:
        self._pool = Pool.open.get(self.work)
        self._groups: list[list[Slice]] = []

    def process(self, element: tuple[str, Iterable[Slice]]) -> Iterator[Result]:
        if self._pool:
            self._groups.append(list(element[1]))
        elif self.launch:
            yield self.launch.run(self.task, list(element[1]))
        else:
            yield run_task(self.task, self.work, list(element[1]))

    def finish_bundle(self) -> Iterator[Any]:
        if self._pool and self._groups:
            yield from map(GlobalWindows.windowed_value, self._pool.run(self.step, self.task, self._groups))


class Run(beam.PTransform):
    """Runs a task once for each key that it takes: each bucket of a route, or each key that starts with `name/`.

    Other slices pass by, as do the earlier tallies, so that a job is one straight chain of steps.
    """

    def __init__(self, task: Task, work: str, *takes: Route | str) -> None:
        super().__init__(type(task).__name__)
        self.task = task
        self.work = work
        self.routes = tuple(route for route in takes if isinstance(route, Route))
        self.prefixes = tuple(f"{name.name if isinstance(name, Route) else name}/" for name in takes)

    def expand(self, results: Any) -> Any:
        for hops in reversed(range(max((route.passes for route in self.routes), default=1))):
            task = Relay(self.routes) if hops else self.task
            keyed = results | f"Key {hops}" >> beam.FlatMap(_key, self.prefixes, hops).with_outputs("by", main="taken")
            done = (
                keyed.taken
                | f"Group {hops}" >> beam.GroupByKey()
                | f"Run {hops}" >> beam.ParDo(RunTask(type(task).__name__, task, self.work))
            )
            results = (done, keyed.by) | f"Join {hops}" >> beam.Flatten()
        return results


def _key(result: Result, prefixes: tuple[str, ...], hops: int) -> Iterator[Any]:
    passing = []
    for piece in result.slices:
        if piece.hops == hops and piece.key.startswith(prefixes):
            yield piece.key, piece
        else:
            passing.append(piece)
    if passing or result.tally != Tally():
        yield beam.pvalue.TaggedOutput("by", Result(passing, result.tally))


class Replay(beam.PTransform):
    """Begins a job with the slices that the last one left."""

    def __init__(self, work: str, pages: list[str]) -> None:
        super().__init__()
        self.work = work
        self.pages = pages

    def expand(self, pipeline: Any) -> Any:
        return _dealt(pipeline, self.pages) | beam.ParDo(_Call(self.work), _replay)


class Spread(beam.PTransform):
    """A whole job, which calls a function on each item."""

    def __init__(self, function: Callable[[Any], None], items: Sequence[Any], storage_options: dict[str, Any]) -> None:
        super().__init__()
        self.items = items
        self.arguments = (function, storage_options)

    def expand(self, pipeline: Any) -> Any:
        return _dealt(pipeline, self.items) | beam.Map(_chore, *self.arguments)


class Record(beam.PTransform):
    """Ends a job: writes its slices and its total tally as a ledger."""

    def __init__(self, work: str, path: str) -> None:
        super().__init__()
        self.work = work
        self.path = path

    def expand(self, results: Any) -> Any:
        pages = results | beam.FlatMap(_paged) | beam.GroupByKey()
        pages |= "Pages" >> beam.ParDo(_Call(self.work), _record_page, self.work)
        tallies = (results | beam.Map(_tally), pages) | beam.Flatten()
        summed = tallies | beam.CombineGlobally(SumTallies()).without_defaults()
        return summed | "Ledger" >> beam.ParDo(_Call(self.work), _record, self.path)


class SumTallies(beam.CombineFn):
    def create_accumulator(self) -> Tally:
        return Tally()

    def add_input(self, accumulator: Tally, tally: Tally) -> Tally:
        return accumulator.add(tally)

    def merge_accumulators(self, accumulators: Iterable[Tally]) -> Tally:
        return total(accumulators)

    def extract_output(self, accumulator: Tally) -> Tally:
        return accumulator


def _dealt(pipeline: Any, items: Sequence[Any]) -> Any:
    """The items, shared among the workers."""
    numbered = pipeline | beam.Create(list(enumerate(items)), reshuffle=False)
    return numbered | beam.GroupByKey() | beam.Values() | beam.FlatMap(list)


def _chore(item: Any, function: Callable[[Any], None], storage_options: dict[str, Any]) -> None:
    with reporting():
        storage.configure(storage_options)
        function(item)


def _replay(page: str) -> Result:
    return Result(read_page(page))


def _tally(result: Result) -> Tally:
    return result.tally


def _paged(result: Result) -> Iterator[tuple[int, Slice]]:
    return ((hash64(piece.key) % PAGES, piece) for piece in result.slices)


def _record_page(page: tuple[int, Iterable[Slice]], work: str) -> Tally:
    return Tally(samples={"pages": [write_page(work, page[1])]})


def _record(tally: Tally, path: str) -> str:
    write_ledger(path, tally)
    return path
