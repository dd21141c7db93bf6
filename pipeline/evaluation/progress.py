"""How far a model has come, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fimbeam.transforms.core.errors import one_line


@contextmanager
def counting(name: str, done: int, total: int) -> Iterator[Callable[[], None]]:
    """Gives what to call after each answer. It shows a bar on a terminal, and a line for each tenth anywhere else."""
    with (_bar if sys.stderr.isatty() else _lines)(one_line(name), done, total) as count_one:
        yield count_one


@contextmanager
def _bar(name: str, done: int, total: int) -> Iterator[Callable[[], None]]:
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task(name, completed=done, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def _lines(name: str, done: int, total: int) -> Iterator[Callable[[], None]]:
    def show() -> None:
        print(f"{name}: {done:,} of {total:,} ...", file=sys.stderr, flush=True)

    def count_one() -> None:
        nonlocal done
        done += 1
        if done * 10 // total > (done - 1) * 10 // total:
            show()

    show()
    yield count_one
