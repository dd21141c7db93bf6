"""Beam wiring for tasks. Between steps flows a PCollection of `Result`s: slices and a tally."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import count
from operator import itemgetter
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine.launch import Launch, reporting
from fimbeam.transforms.engine.ledger import PAGES, read_page, write_ledger, write_page
from fimbeam.transforms.engine.pool import Pool
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.tally import Tally, total
from fimbeam.transforms.engine.task import Relay, Result, Task, run_task

_PASSING, _PASSING_KEYS = "passing ", 1024
_turns = count()


class _Stateless(beam.DoFn):
    def __dir__(self) -> list[str]:
        # Beam searches each method that it finds here for state and timers, eight times over: a second for each job.
        return ["process"]


class Each(_Stateless):
    """A `FlatMap`."""

    def process(self, element: Any, function: Callable[..., Iterable[Any]], *arguments: Any) -> Iterator[Any]:
        yield from function(element, *arguments)


class _InWorkFolder(_Stateless):
    def __init__(self, work: str) -> None:
        self.work = work
        self.launch = Launch.open.get(work)
        self._joined = False

    def join(self) -> None:
        """Not in `setup`: after a failure there, Flink may wait minutes for the worker and lose the cause."""
        if self.launch and not self._joined:
            self.launch.join()
            self._joined = True


class _Call(_InWorkFolder):
    """A `Map` whose function reads or writes work files."""

    def process(self, element: Any, function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
        self.join()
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

    def process(self, element: tuple[str, Iterable[Any]]) -> Iterator[Result]:
        if element[0].startswith(_PASSING):
            yield from element[1]
        elif self._pool:
            self._groups.append(list(element[1]))
        elif self.launch:
            self.join()
            yield self.launch.run(self.task, list(element[1]))
        else:
            yield run_task(self.task, self.work, list(element[1]))

    def finish_bundle(self) -> Iterator[Any]:
        if self._pool and self._groups:
            yield from map(GlobalWindows.windowed_value, self._pool.run(self.step, self.task, self._groups))


class Run(beam.PTransform):
    """Runs a task once for each key that it takes: each bucket of a route, or each key that starts with `name/`.

    Other slices pass by, as do the earlier tallies, so that a job is one straight chain of steps. They go
    through the shuffle too: a way around it would have Flink connect each step to every later one.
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
            results = (
                results
                | f"Key {hops}" >> beam.ParDo(Each(), _key, self.prefixes, hops)
                | f"Group {hops}" >> beam.GroupByKey()
                | f"Run {hops}" >> beam.ParDo(RunTask(type(task).__name__, task, self.work))
            )
        return results


def _key(result: Result, prefixes: tuple[str, ...], hops: int) -> Iterator[tuple[str, Any]]:
    passing = []
    for piece in result.slices:
        if piece.hops == hops and piece.key.startswith(prefixes):
            yield piece.key, piece
        else:
            passing.append(piece)
    if passing or result.tally != Tally():
        yield f"{_PASSING}{next(_turns) % _PASSING_KEYS}", Result(passing, result.tally)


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
        return (
            results
            | "Deal" >> beam.ParDo(Each(), _paged)
            | "By page" >> beam.GroupByKey()
            | "Pages" >> beam.ParDo(_Call(self.work), _record_page, self.work)
            | "Together" >> beam.GroupByKey()
            | "Ledger" >> beam.ParDo(_Call(self.work), _record, self.path)
        )


def _dealt(pipeline: Any, items: Sequence[Any]) -> Any:
    """The items, shared among the workers."""
    numbered = pipeline | beam.Impulse() | "Number" >> beam.ParDo(Each(), _numbered, list(items))
    return numbered | beam.GroupByKey() | "Items" >> beam.ParDo(Each(), itemgetter(1))


def _numbered(_: bytes, items: list[Any]) -> Iterable[tuple[int, Any]]:
    return enumerate(items)


def _chore(item: Any, function: Callable[[Any], None], storage_options: dict[str, Any]) -> None:
    with reporting():
        storage.configure(storage_options)
        function(item)


def _replay(page: str) -> Result:
    return Result(read_page(page))


def _paged(result: Result) -> Iterator[tuple[int, Slice | Tally]]:
    yield from ((hash64(piece.key) % PAGES, piece) for piece in result.slices)
    yield next(_turns) % PAGES, result.tally


def _record_page(page: tuple[int, Iterable[Slice | Tally]], work: str) -> tuple[str, Tally]:
    slices, tally = [], Tally()
    for item in page[1]:
        if isinstance(item, Slice):
            slices.append(item)
        else:
            tally.add(item)
    if slices:
        tally.sample("pages", [write_page(work, slices)])
    return "", tally


def _record(pages: tuple[str, Iterable[Tally]], path: str) -> str:
    write_ledger(path, total(pages[1]))
    return path
