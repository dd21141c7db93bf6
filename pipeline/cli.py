"""The `fimbeam` command."""

import argparse
import gc
import importlib
import logging
import os
import sys
import threading
from collections.abc import Sequence

from fimbeam.transforms.core.child import collect_rarely
from fimbeam.transforms.core.errors import JobError, RequestError, printable
from fimbeam.transforms.core.shortage import Shortage, shortages

COMMANDS = {
    "build": "turn source code into a data set",
    "recipe": "print the default recipe, with comments",
    "inspect": "show a data set's rows as text",
    "verify": "check a data set against its manifest",
    "cache": "show or prune what --cache has kept",
    "eval": "score models on a data set's held-out code",
    "tokenizer": "train, show, encode or decode with a tokenizer",
}


def console() -> int:
    """`main`, as a process of its own."""
    collect_rarely()
    # Beam's threads die noisily when a finished job hangs up on them. Ours hand their failures to the main thread.
    threading.excepthook = lambda death: logging.getLogger("fimbeam").info("A thread died: %r", death.exc_value)
    status = main(own_process=True)
    # Or the interpreter would search all of Beam for cycles on its way out.
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None, *, own_process: bool = False) -> int:
    """Returns the exit status: 0 done, 1 the job failed, 2 the request was wrong."""
    words = list(sys.argv[1:] if argv is None else argv)
    # One thread for each process is what the workers are sized for.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Libraries' log lines would only repeat, at length, what our own errors say.
    logging.basicConfig(level=os.environ.get("FIMBEAM_LOG", "CRITICAL").upper())
    resume = " Run the same command again to resume." if words[:1] == ["build"] and "--dry-run" not in words else ""
    try:
        with shortages():
            _dispatch(words)
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        _drop_output()
    except RequestError as error:
        return _fail(2, str(error))
    except Shortage as error:
        _fail(1, f"{error}{resume}")
        if own_process:
            # A library that ran out of memory while it loaded may crash as it is unloaded.
            os._exit(1)
        return 1
    except JobError as error:
        return _fail(1, str(error))
    except OSError as error:
        return _fail(1, f"{error}. Mend that, and try again.")
    except KeyboardInterrupt:
        return _fail(130, f"Interrupted.{resume}")
    return 0


def _fail(status: int, message: str) -> int:
    logging.getLogger("fimbeam").info("The cause:", exc_info=True)
    print(f"fimbeam: {printable(message)}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
    return status


def _drop_output() -> None:
    """Or the interpreter would fail once more to write it, on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(words: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="fimbeam", description="Source code in, training data for code models out.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words)
    # Only the command that was asked for is imported.
    command = importlib.import_module(f"fimbeam.pipeline.commands.{words[0]}")
    command.add_arguments(chosen := parsers[words[0]])
    command.run(getattr(command, "parse", argparse.ArgumentParser.parse_args)(chosen, words[1:]))
