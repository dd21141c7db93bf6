"""`fimbeam eval`"""

import argparse
import json
from functools import partial

from fimbeam.transforms.core.errors import RequestError

_SOURCES = {
    "model": ("NAME_OR_PATH", "a model or LoRA adapter that transformers runs: a folder or a hub name"),
    "server": ("URL", "an OpenAI-style server, with its key in OPENAI_API_KEY; URL#NAME chooses among its models"),
    "predictions": ("FILE", "JSON Lines with an id and a completion for each example"),
}
_CONCURRENCY, _TIMEOUT = 8, 300
_MOST = {"concurrency": 1024, "timeout": 86_400}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a local, s3:// or gs:// folder that a build wrote")
    for option, (metavar, summary) in _SOURCES.items():
        # One list for the three keeps the order in which they were given.
        parser.add_argument(
            f"--{option}",
            dest="sources",
            action="append",
            type=partial(_source, option),
            metavar=metavar,
            help=f"{summary}; repeatable",
        )
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N examples, which are shuffled already")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    parser.add_argument("--results", metavar="FOLDER", help="where to keep the answers and the page, if not DIR/eval")
    parser.add_argument("--prompts", metavar="FILE", help="write the ids and prompts as JSON Lines, and score nothing")
    parser.add_argument("--concurrency", type=int, metavar=str(_CONCURRENCY), help="requests to a server at once")
    parser.add_argument("--timeout", type=float, metavar=str(_TIMEOUT), help="seconds to wait for a server's answer")


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)

    from fimbeam.pipeline.evaluation.evaluate import evaluate
    from fimbeam.pipeline.evaluation.held_out import HeldOut
    from fimbeam.pipeline.evaluation.kept import results_folder
    from fimbeam.pipeline.evaluation.predictions import write_prompts
    from fimbeam.pipeline.evaluation.summary import summary
    from fimbeam.pipeline.inspection.printer import Printer

    printer = Printer()
    if arguments.prompts:
        held_out = HeldOut(arguments.folder, arguments.limit)
        count = write_prompts(arguments.prompts, held_out)
        printer.line(
            f"Wrote {count:,} prompts to {arguments.prompts}. Allow {held_out.token_limit:,} tokens an answer."
        )
        return
    folder = results_folder(arguments.folder, arguments.results)
    held_out = HeldOut(arguments.folder, arguments.limit)
    concurrency, timeout = arguments.concurrency or _CONCURRENCY, arguments.timeout or _TIMEOUT
    scores = evaluate(held_out, arguments.sources, folder, concurrency, timeout)
    if arguments.json:
        print(json.dumps(scores, indent=1))
    else:
        for line in summary(scores):
            printer.line(line)


def _source(option: str, value: str) -> tuple[str, str]:
    return option, value


def _check(arguments: argparse.Namespace) -> None:
    sources = dict(arguments.sources or ())
    if arguments.prompts and (sources or arguments.json or arguments.results):
        raise RequestError("--prompts scores nothing, so it takes no other option than --limit.")
    if not arguments.prompts and not sources:
        raise RequestError("Name what to score, with --model, --server or --predictions.")
    for option, value in arguments.sources or ():
        if not value:
            raise RequestError(f"--{option} is empty.")
    if arguments.limit is not None and arguments.limit < 1:
        raise RequestError("--limit must be 1 or more.")
    for option, most in _MOST.items():
        if (value := getattr(arguments, option)) is None:
            continue
        if "server" not in sources:
            raise RequestError(f"--{option} applies only to --server. Leave it out.")
        if not 0 < value <= most:
            raise RequestError(f"--{option} must be more than 0, and at most {most:,}.")
