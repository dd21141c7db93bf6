"""`fimbeam build`"""

import argparse
import re
import time
from typing import Any

from fimbeam.pipeline.commands.recipe import add_recipe_arguments, recipe_from
from fimbeam.pipeline.runners.options import UnknownOption, is_switch
from fimbeam.transforms.core.child import Child
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.formats import FORMATS
from fimbeam.transforms.objectives.settings import OBJECTIVES

# Each of these flags is one recipe key.
FLAGS = {
    "--tokenizer": (
        "tokenizer.name",
        "NAME_OR_PATH",
        "hub name[@revision], folder or file; without it, one is trained",
    ),
    "--add-sentinels": ("tokenizer.add_sentinels", "", "add the control tokens that the tokenizer lacks"),
    "--sequence-length": ("examples.sequence_length", "4096", "the most tokens in a row"),
    "--format": ("output.formats", "parquet", f"a list of {', '.join(FORMATS)}, jsonl, documents"),
    "--objective": ("examples.objective", "fim", f"one of {', '.join(OBJECTIVES)}"),
    "--examples": ("examples.count", "N", "how many examples completion, next-edit or commit draws, if not the usual"),
    "--tokens": ("mix.tokens", "N", "a budget of training tokens, such as 50M or 2B"),
    "--editor": ("completion.editor", "plain", "whose prompt completion imitates: llama.cpp, continue, tabby, plain"),
    "--cut-off": ("read.cut_off", "DATE", "train on the repositories as they were then, and test on later commits"),
    "--fim-rate": ("fim.rate", "0.5", "the share of the examples that are rearranged"),
    "--seed": ("run.seed", "0", "the number from which every random choice follows"),
    "--validation": ("mix.validation", "0", "the share held out"),
    "--languages": ("select.languages", "NAME,...", "keep only these languages"),
    "--exclude": ("select.exclude_paths", "GLOB", "leave out the paths that match, as in .gitignore; repeatable"),
    "--skip": ("run.skip", "STAGE,...", "quality, grammar, dedup, scrub, or all"),
    "--cache": ("run.cache", "DIR", "keep work there, so that the next build redoes only what changed"),
    "--decontaminate": ("decontaminate.files", "FILE", "reject files that hold this benchmark's tasks; repeatable"),
}
_INPUTS = (
    "folder, file, archive, JSON Lines, Parquet, Arrow, glob, hf://datasets/..., git URL[@REVISION], "
    "or @FILE that lists repositories"
)
_SWITCH, _REPEATED = {"action": "store_const", "const": True}, {"action": "append"}
_ACTIONS: dict[str, Any] = {"--add-sentinels": _SWITCH, "--exclude": _REPEATED, "--decontaminate": _REPEATED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Any other option goes to Beam: --runner FlinkRunner, --flink_master, --project and so on."
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=_INPUTS)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="a local, s3:// or gs:// folder")
    for flag, (key, value, doc) in FLAGS.items():
        parser.add_argument(flag, dest=key, metavar=value, help=doc, **_ACTIONS.get(flag, {}))
    add_recipe_arguments(parser)
    parser.add_argument("--workers", type=int, metavar="N", help="local processes; the default suits the machine")
    parser.add_argument("--overwrite", action="store_true", help="replace the data set in DIR once the new one is done")
    parser.add_argument("--dry-run", action="store_true", help="estimate files, tokens, disk and time from a sample")
    parser.add_argument("--timings", action="store_true", help="print the time spent in each stage")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Sets Beam's options aside first, so that their values are not taken for inputs."""
    # The usage line names every long flag but those that have a short one.
    flags = ["--help", "--output", *re.findall(r"--[\w-]+", parser.format_usage())]
    ours: list[str] = []
    beam: list[str] = []
    while words:
        word, *words = words
        if word == "--":
            ours, words = [*ours, word, *words], []
        elif not word.startswith("--") or word.partition("=")[0] in flags:
            ours.append(word)
        elif "=" in word or not words or words[0].startswith("-") or is_switch(word):
            beam.append(word)
        else:
            beam.append(f"{word}={words.pop(0)}")
    return parser.parse_intermixed_args(ours, argparse.Namespace(beam_options=beam, own_flags=flags))


def run(arguments: argparse.Namespace) -> None:
    try:
        _build(arguments)
    except UnknownOption as error:
        # It may be a misspelling of one of this command's flags, which the runners do not know.
        raise UnknownOption(error.flag, [*arguments.own_flags, *error.known]) from None


def _build(arguments: argparse.Namespace) -> None:
    start = time.monotonic()
    recipe = recipe_from(arguments, {key: getattr(arguments, key) for key, *_ in FLAGS.values()})
    if arguments.workers is not None and arguments.workers < 1:
        raise RequestError("--workers must be 1 or more.")
    for flag, number in {"--examples": recipe.examples.count, "--tokens": recipe.mix.tokens}.items():
        if getattr(arguments, FLAGS[flag][0]) is not None and not number:
            raise RequestError(f"{flag} must be 1 or more.")
    if getattr(arguments, "read.cut_off") == "":
        raise RequestError("--cut-off is empty. Give a date, such as 2026-09-01.")
    if getattr(arguments, "run.cache") == "":
        raise RequestError("--cache is empty. Name a folder.")
    options = (arguments.workers or 0, arguments.overwrite, arguments.beam_options)
    if arguments.dry_run:
        from fimbeam.pipeline.dry_run.estimate import estimate
        from fimbeam.pipeline.dry_run.summary import print_estimate

        print_estimate(estimate(arguments.inputs, arguments.output, recipe, *options))
        return

    # It imports on another core what this process imports now.
    helper = Child("fimbeam.pipeline.plan") if recipe.tokenizer.name else None
    from fimbeam.pipeline.commands.terminal import print_summary, progress_display
    from fimbeam.pipeline.job import run_build

    with progress_display() as progress:
        outcome = run_build(arguments.inputs, arguments.output, recipe, *options, progress, helper)
    print_summary(outcome, arguments.output, time.monotonic() - start, arguments.timings)
