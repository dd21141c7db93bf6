"""The recipe's select, quality and decontaminate sections."""

import math
from dataclasses import dataclass
from functools import cache

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Positive, setting
from fimbeam.transforms.filter.rules import globs
from fimbeam.transforms.filter.rules.table import LIMIT_RULES, RULES
from fimbeam.transforms.syntax.languages import normal_language

_NAMES = [rule.name for rule in RULES]
_LIMITS = {rule.name: rule.limit for rule in LIMIT_RULES}
_EXEMPT = {rule.name: tuple(sorted(rule.exempt)) for rule in RULES if rule.exempt}


@cache
def language_set(names: tuple[str, ...]) -> frozenset[str]:
    """Our names for the languages, however a recipe spells them."""
    return frozenset(map(normal_language, names))


@dataclass(frozen=True, kw_only=True)
class SelectSettings:
    """Which files are wanted. An empty list restricts nothing, and letter case does not matter."""

    languages: tuple[str, ...] = setting((), 'Keep only these languages, such as "python" or "c++".')
    exclude_languages: tuple[str, ...] = setting((), 'Leave out these languages; "unknown" is one.')
    paths: tuple[str, ...] = setting((), 'Keep only paths that match one of these globs, such as "src/**/*.py".')
    exclude_paths: tuple[str, ...] = setting((), 'Leave out paths that match one of these globs, such as "tests/".')
    repos: tuple[str, ...] = setting((), 'Keep only these repositories: names, globs such as "shop/*", or "@FILE".')
    exclude_repos: tuple[str, ...] = setting((), 'Leave out these repositories. "@FILE" has one on each line.')
    licenses: tuple[str, ...] = setting((), 'Keep only these SPDX licences, such as "MIT", "BSD-*" or "unknown".')
    exclude_licenses: tuple[str, ...] = setting((), 'Leave out these licences, such as "*GPL*".')
    min_scores: dict[str, float | dict[str, float]] = setting(
        {},
        "The least value of a step's score or a kept column, for all files or by language: "
        "{ quality = 0.5, stars = { python = 10, default = 0 } }.",
    )

    def __post_init__(self) -> None:
        for name, least in self.min_scores.items():
            values = list(least.values()) if isinstance(least, dict) else [least]
            if not values or not all(map(math.isfinite, values)):
                raise RequestError(f"select.min_scores.{name} is {least}. Give a number, or numbers by language.")
        for key in "repos", "exclude_repos":
            if not all(name.strip(" /@") for name in getattr(self, key)):
                raise RequestError(f"select.{key} holds an empty name. Take it out.")
        for key in "paths", "exclude_paths":
            for glob in getattr(self, key):
                if not globs.is_valid(glob):
                    raise RequestError(
                        f"select.{key} holds {glob!r}. Write each glob as a line of .gitignore would be."
                    )


@dataclass(frozen=True, kw_only=True)
class QualitySettings:
    """Files that are not hand-written code are rejected."""

    off: tuple[str, ...] = setting((), f"Rules to switch off, from: {', '.join(_NAMES)}.")
    limits: dict[str, float] = setting(_LIMITS, "Each rule's limit. A rule that is not named keeps its default.")
    exempt: dict[str, tuple[str, ...]] = setting(
        _EXEMPT, "The languages that each rule spares. A rule that is not named keeps its default."
    )

    def __post_init__(self) -> None:
        for key, known in ("off", _NAMES), ("limits", _LIMITS), ("exempt", _NAMES):
            for name in getattr(self, key):
                if name not in known:
                    raise RequestError(f"quality.{key} has no rule {name!r}. Choose from {', '.join(known)}.")
        for name, limit in self.limits.items():
            is_share = _LIMITS[name] < 1
            if not 0 <= limit <= (1 if is_share else float("inf")):
                wanted = "a share from 0 to 1" if is_share else "0 or more"
                raise RequestError(f"quality.limits.{name} is {limit}. It must be {wanted}.")

    def applies(self, rule: str, language: str, exempt: tuple[str, ...]) -> bool:
        """Whether the rule is on for the language. `exempt` is its default."""
        return rule not in self.off and language not in language_set(tuple(self.exempt.get(rule, exempt)))


@dataclass(frozen=True, kw_only=True)
class DecontaminateSettings:
    """Files that hold a benchmark's task are rejected."""

    files: tuple[str, ...] = setting((), "Benchmarks in JSON Lines or Parquet.")
    columns: tuple[str, ...] = setting((), "Columns that hold tasks or solutions. HumanEval's and MBPP's are known.")
    min_length: Positive = setting(25, "Texts with fewer characters, whitespace aside, are trivial and not looked for.")
