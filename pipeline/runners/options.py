"""Beam's options, read strictly. Beam itself passes over a flag that it does not know, and exits on a bad value."""

import argparse
import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.storage.base import Access

_IN_TURN = "a build is several batch jobs in turn, each sized from the results of the one before"
_REFUSED = {
    **dict.fromkeys(("streaming", "enable_streaming_engine", "update", "no_wait_until_finish", "dry_run"), _IN_TURN),
    **dict.fromkeys(("template_location", "output_executable_path"), _IN_TURN),
    **dict.fromkeys(("direct_num_workers", "direct_running_mode"), "--workers sets the number of local processes"),
    **dict.fromkeys(("job_endpoint", "flink_submit_uber_jar"), "fimbeam starts a job server of its own"),
}


class UnknownOption(RequestError):
    def __init__(self, flag: str, known: Sequence[str]) -> None:
        advice = did_you_mean(flag, known) or "See `fimbeam build --help`."
        super().__init__(f"Neither fimbeam nor the runner knows {flag}. {advice}")
        self.flag, self.known = flag, known


@dataclass(frozen=True)
class Options:
    given: dict[str, Any]
    """Those that Beam's Python SDK knows, by their names there."""
    unknown: dict[str, Any]
    """The rest, which only a job server could know."""
    flags: tuple[str, ...]
    """Every name that the SDK knows."""
    access: dict[str, Access] = field(default_factory=dict)
    """By bucket, from the recipe."""

    @property
    def for_storage(self) -> dict[str, Any]:
        return storage.beam_options(self.given) | {storage.ACCESS: self.access}

    def refuse_unknown(self, runner_knows: Iterable[str] = ()) -> None:
        theirs = sorted(f"--{name}" for name in runner_knows)
        for name in self.unknown:
            if f"--{name}" not in theirs:
                raise UnknownOption(f"--{name}", [*self.flags, *theirs])


def did_you_mean(word: str, known: Iterable[str]) -> str:
    by_lower_case = {name.lower(): name for name in known}
    longer = [name for name in by_lower_case if name.startswith(word.lower())]
    close = difflib.get_close_matches(word.lower(), longer or by_lower_case, 1, 0 if longer else 0.7)
    return f"Did you mean {by_lower_case[close[0]]}?" if close else ""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RequestError(f"Beam's {message}.")


def _beam_parser() -> _Parser:
    from apache_beam.options.pipeline_options import PipelineOptions

    parents: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parents.append)
    return _Parser(parents=parents, allow_abbrev=False, add_help=False)


def is_switch(flag: str) -> bool:
    """Whether Beam knows the flag, and leaves the word after it alone."""
    try:
        return _beam_parser().parse_known_args([flag, "word"])[1] == ["word"]
    except RequestError:
        return False


def parse_options(words: Sequence[str]) -> Options:
    if isinstance(words, str):
        raise RequestError('Give Beam\'s options as a list, such as ["--runner=FlinkRunner"].')
    parser = _beam_parser()
    parsed, rest = parser.parse_known_args(words)
    # Again without defaults, since one that is spelt out still overrides the value that fimbeam would choose.
    spelt, _ = parser.parse_known_args(words, argparse.Namespace(**dict.fromkeys(vars(parsed))))
    given = {name: value for name, value in vars(parsed).items() if getattr(spelt, name) is not None}
    for name in _REFUSED:
        if name in given:
            raise RequestError(f"Leave out --{name}: {_REFUSED[name]}.")
    return Options(given, _unknown(rest), tuple(re.findall(r"--[\w-]+", parser.format_help())))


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
