"""`fimbeam cache`"""

import argparse
import os
import sqlite3

from fimbeam.transforms.core.errors import RequestError, printable

_LONGEST_PRUNE = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="what --cache named in a build")
    parser.add_argument("--prune", type=int, metavar="DAYS", help="forget what no build has used in the last DAYS days")


def run(arguments: argparse.Namespace) -> None:
    from fimbeam.pipeline.cache import unusable
    from fimbeam.transforms.engine import Memo

    folder, days = arguments.folder, arguments.prune
    memo = Memo(folder, lasts=True)
    if not os.path.isfile(memo.file):
        raise RequestError(f"{folder} holds no cache. Name what --cache named in a build.")
    if days is not None and not 0 <= days <= _LONGEST_PRUNE:
        raise RequestError("--prune takes a number of days. 1 keeps what was used today, and 0 keeps nothing.")
    try:
        if days is not None:
            print(f"Forgot {memo.prune(days):,} results.")
        print(printable(f"{folder} holds {memo.count():,} results in {os.path.getsize(memo.file) / 1e6:,.1f} MB."))
    except sqlite3.Error as error:
        raise unusable(folder, error) from None
