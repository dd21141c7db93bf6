"""`fimbeam tokenizer train | show | encode | decode`"""

import argparse
import importlib

from fimbeam.pipeline.commands.recipe import add_recipe_arguments

_ACTIONS = {
    "train": "train a byte-level BPE, or make a tokenizer of any family from --tokenizer, and save it",
    "show": "compare tokenizers: roles, sizes, and bytes per token on some input",
    "encode": "print one line of JSON for each file, with its tokens and ids",
    "decode": "turn the lines that encode prints back into text",
}
_INPUT = "folder, file, archive, JSON Lines, Parquet, Arrow or glob"
_TOKENIZER = "hub name, folder or file"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    parsers = [
        actions.add_parser(name, help=doc, description=doc, allow_abbrev=False) for name, doc in _ACTIONS.items()
    ]
    train, show, encode, decode = parsers

    train.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUT)
    train.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to save it in")
    train.add_argument("--vocab-size", metavar="32768", help="the most ids")
    train.add_argument("--overwrite", action="store_true", help="write into a folder that is not empty")
    train.add_argument("--tokenizer", metavar="NAME_OR_PATH", help=f"{_TOKENIZER} to start from, instead of training")

    show.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUT)
    show.add_argument("--tokenizer", action="append", metavar="NAME_OR_PATH", help=f"{_TOKENIZER}; repeatable")

    encode.add_argument("files", nargs="+", metavar="FILE", help="a source file, or - for standard input")
    encode.add_argument("--commands", action="store_true", help="glm family: take [MASK] and the like for commands")
    decode.add_argument("files", nargs="*", default=["-"], metavar="FILE", help="the default is standard input")
    for action in (encode, decode):
        action.add_argument("--tokenizer", metavar="NAME_OR_PATH", help=_TOKENIZER)
        action.add_argument("--language", default="", help="such as python; the default comes from the file")
    for action in (train, show, encode):
        action.add_argument("--seed", metavar="0", help="of the sample, and of BPE dropout")
    for action in parsers:
        add_recipe_arguments(action)


def run(arguments: argparse.Namespace) -> None:
    importlib.import_module(f"fimbeam.pipeline.commands.tokenizer.{arguments.action}").run(arguments)
