"""Beam's options, read strictly. Beam itself passes over a flag that it does not know, and exits on a bad value."""

import argparse
import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from apache_beam.options.pipeline_options import PipelineOptions

from fimbeam.transforms.core.errors import RequestError

_IN_TURN = "a build is three batch jobs in turn, each sized from the results of the one before"
_REFUSED = {
    **dict.fromkeys(("streaming", "enable_streaming_engine", "update", "no_wait_until_finish", "dry_run"), _IN_TURN),
    **dict.fromkeys(("template_location", "output_executable_path"), _IN_TURN),
    **dict.fromkeys(("direct_num_workers", "direct_running_mode"), "--workers sets the number of local processes"),
    **dict.fromkeys(("job_endpoint", "flink_submit_uber_jar"), "fimbeam starts a job server of its own"),
}


@dataclass(frozen=True)
class Options:
    given: dict[str, Any]
    """Those that Beam's Python SDK knows, by their names there."""
    unknown: dict[str, Any]
    """The rest, which only a job server could know."""
    flags: tuple[str, ...]
    """Every name that the SDK knows."""

    @property
    def for_storage(self) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if name.startswith(("s3_", "aws_"))}

    def refuse_unknown(self, runner_knows: Iterable[str] = ()) -> None:
        from fimbeam.pipeline.commands.build import add_arguments

        theirs = set(runner_knows)
        for name in self.unknown:
            if name not in theirs:
                add_arguments(ours := argparse.ArgumentParser())
                known = [*ours._option_string_actions, *self.flags, *(f"--{other}" for other in sorted(theirs))]
                advice = did_you_mean(f"--{name}", known) or "See `fimbeam build --help`."
                raise RequestError(f"Neither fimbeam nor the runner knows --{name}. {advice}")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    by_lower_case = {name.lower(): name for name in known}
    longer = [name for name in by_lower_case if name.startswith(word.lower())]
    close = difflib.get_close_matches(word.lower(), longer or by_lower_case, 1, 0 if longer else 0.7)
    return f"Did you mean {by_lower_case[close[0]]}?" if close else ""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RequestError(f"Beam's {message}.")


def parse_options(words: Sequence[str]) -> Options:
    if isinstance(words, str):
        raise RequestError('Give Beam\'s options as a list, such as ["--runner=FlinkRunner"].')
    parser = _Parser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        if group.__module__ == PipelineOptions.__module__:
            group._add_argparse_args(parser)
    parsed, rest = parser.parse_known_args(words)
    given = {name: value for name, value in vars(parsed).items() if value != parser.get_default(name)}
    # A default that is spelt out still overrides the one that fimbeam would choose.
    for word in words:
        if action := parser._option_string_actions.get(word.partition("=")[0]):
            given[action.dest] = getattr(parsed, action.dest)
    for name in _REFUSED:
        if name in given:
            raise RequestError(f"Leave out --{name}: {_REFUSED[name]}.")
    return Options(given, _unknown(rest), tuple(parser._option_string_actions))


def _unknown(words: list[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    name = ""
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            found[name] = value if equals else True
        elif found.get(name) is True:
            found[name] = word
        else:
            raise RequestError(f"{word} is not an option, or the value of one. Write Beam's options as --name=value.")
    return found
