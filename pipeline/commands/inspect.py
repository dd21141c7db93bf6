"""`fimbeam inspect`"""

import argparse
import sys

from fimbeam.transforms.core.errors import RequestError

_ROWS, _LISTED = 3, 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a local, s3:// or gs:// folder that a build wrote")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--rejected", nargs="?", const="", metavar="REASON", help="list the files that were not used")
    view.add_argument("--scrubbed", nargs="?", const="", metavar="KIND", help="list where secrets were replaced")
    view.add_argument("--file", metavar="PATH", help="say what happened to a file")
    parser.add_argument("--language", default="", metavar="NAME", help="only files in this language")
    parser.add_argument("--path", default="", metavar="PATH", help="only this file or folder, or what a glob matches")
    parser.add_argument(
        "--span", default="", metavar="KIND", help="only this span kind or layout: node, psm, plain ..."
    )
    parser.add_argument("--split", default="", metavar="train", help="train, validation or test")
    parser.add_argument("--row", type=int, metavar="N", help="show this row, or with --limit begin there")
    parser.add_argument("-n", "--limit", type=int, metavar="N", help="how many rows or files to show; 0 is all")
    parser.add_argument("--full", action="store_true", help="do not shorten long stretches of text")
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto", help="auto: on a terminal")


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)

    from fimbeam.pipeline.inspection.built import Built
    from fimbeam.pipeline.inspection.contents import show_contents
    from fimbeam.pipeline.inspection.files import show_file, show_rejects, show_scrubbed
    from fimbeam.pipeline.inspection.printer import Printer
    from fimbeam.pipeline.inspection.wanted import Wanted

    def limit(default: int) -> int:
        return default if arguments.limit is None else min(arguments.limit or sys.maxsize, sys.maxsize)

    built, printer = Built.open(arguments.folder), Printer(arguments.color, arguments.full)
    wanted = Wanted(arguments.language, arguments.path, arguments.span)
    # A test may have languages and kinds of holes that training has not.
    if arguments.split.lower() != "test":
        wanted.check(built)
    if arguments.file is not None:
        show_file(built, printer, arguments.file, limit(_LISTED))
    elif arguments.rejected is not None:
        reason = arguments.rejected.lower()
        show_rejects(built, printer, wanted, reason, limit(_LISTED if reason else _ROWS))
    elif arguments.scrubbed is not None:
        show_scrubbed(built, printer, wanted, arguments.scrubbed.lower(), limit(_LISTED))
    else:
        rows = limit(_ROWS if arguments.row is None else 1)
        show_contents(built, printer, wanted, arguments.split.lower(), arguments.row or 0, rows)


def _check(arguments: argparse.Namespace) -> None:
    for name in ("row", "limit"):
        if (getattr(arguments, name) or 0) < 0:
            raise RequestError(f"--{name} must be 0 or more.")
    for_rows = ("span", "split", "row")
    views = {"rejected": for_rows, "scrubbed": (*for_rows, "language"), "file": (*for_rows, "language", "path")}
    for view, others in views.items():
        for name in others:
            if getattr(arguments, view) is not None and getattr(arguments, name) not in (None, ""):
                raise RequestError(f"--{name} does not apply to --{view}. Leave one of them out.")
