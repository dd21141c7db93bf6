"""A long-lived child process that calls functions, so that a crash or a hang costs one call and nothing else.

`multiprocessing` would either fork a process that has threads or run the user's main script again.
"""

import gc
import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from fimbeam.transforms.core.shortage import shortages

T = TypeVar("T")
# A child that fails outside a call, such as for lack of memory, says so in one line. Its parent says what to do.
_BOOT = f"""
import sys
sys.excepthook = lambda _, error, __: print(f"fimbeam: A child process failed: {{error!r}}", file=sys.stderr)
sys.path[:] = sys.argv[3:]
from {__name__} import serve
serve(*sys.argv[1:3])
"""
# Page faults are dear. So glibc takes huge pages, and keeps a batch's memory for the next one, Arrow's too.
_MALLOC = {"hugetlb": 1, "mmap_threshold": 32 << 20, "trim_threshold": 64 << 20}
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
}


class ChildDied(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}")
        self.timed_out = status == -signal.SIGALRM


class Child:
    """Starts at once, and again on the call after a death. One thread uses it at a time."""

    def __init__(self, first_import: str = __name__) -> None:
        self._first_import = first_import
        self._start()

    def call(self, function: Callable[..., T], *arguments: Any, seconds: float = 0) -> T:
        """What the importable function returns or raises in the child, which dies if it takes over `seconds`."""
        (answer,) = self.map(function, [arguments], seconds)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], seconds: float) -> list[T | Exception]:
        """`call` for each tuple of arguments, with errors returned."""
        return list(self.answers(function, calls, seconds))

    def answers(
        self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], seconds: float
    ) -> Iterator[T | Exception]:
        """`map`, for a caller that looks into a death before any later call is made.

        A message for each answer would cost a quarter of what a small file's parse does, so all come in one. After a
        death the calls are made again, singly, to find the fatal one.
        """
        try:
            yield from self._ask(function, calls, seconds)
        except ChildDied as death:
            if len(calls) == 1:
                yield death
            else:
                for arguments in calls:
                    yield from self.answers(function, [arguments], seconds)

    def kill(self) -> None:
        """Ends the process, from any thread. A call in progress raises `ChildDied`."""
        self._process.kill()

    def _ask(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], seconds: float) -> list[T | Exception]:
        if self._connection.closed:
            self._start()
        try:
            self._connection.send((function, calls, seconds))
            return list(map(pickle.loads, self._connection.recv()))
        except (EOFError, OSError):
            status = self._process.wait()
            self.close()
            raise ChildDied(status) from None
        except BaseException:
            # After Ctrl-C, the answers still to come would be taken for those of the next calls.
            self.close()
            raise

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno()), self._first_import, *sys.path],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the parent, which then ends its children.
                start_new_session=True,
                env={**_ENVIRONMENT, **os.environ},
            )
        self.close = weakref.finalize(self, _stop, self._process, self._connection)


def _stop(process: "subprocess.Popen[bytes]", connection: Connection) -> None:
    process.kill()
    process.communicate()
    connection.close()


def collect_rarely() -> None:
    """Imports and vocabularies make millions of objects that stay, and searching them for cycles costs seconds."""
    gc.set_threshold(500_000)


def serve(descriptor: str, first_import: str) -> None:
    collect_rarely()
    try:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        importlib.import_module(first_import)
        connection = Connection(int(descriptor))
        while True:
            _answer_all(connection, *connection.recv())
    except (EOFError, ConnectionError):
        os._exit(0)


def _answer_all(connection: Connection, function: Callable[..., Any], calls: list[Any], seconds: float) -> None:
    # Each is pickled at once, since an error holds on to all that its call made.
    connection.send([pickle.dumps(_answer(function, arguments, seconds)) for arguments in calls])


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    # Nothing handles the alarm, so it ends even native code that never returns to Python.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        # Only the error itself reaches the parent, and not its causes.
        with shortages():
            return function(*arguments)
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _exit_with_parent() -> None:
    # The parent never writes to this pipe, and the kernel closes it however the parent ends.
    os.read(0, 1)
    os._exit(1)
