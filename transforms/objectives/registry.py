"""Finds the objective that the settings name."""

import pkgutil

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.base import Objective
from fimbeam.transforms.objectives.settings import OBJECTIVES, ExampleSpec

_OVER_REPOS = dict.fromkeys(("fim", "causal"), "repos.objective:RepoFim")


def objective_class(spec: ExampleSpec) -> type[Objective]:
    name, known = spec.examples.objective, OBJECTIVES if spec.repo.mode == "file" else _OVER_REPOS
    if name not in OBJECTIVES:
        raise RequestError(f"There is no objective {name!r}. Choose one of {', '.join(OBJECTIVES)}.")
    if name not in known:
        raise RequestError(
            f"The {name} objective takes one file at a time. Leave repo.mode unset, or use {' or '.join(known)}."
        )
    found: type[Objective] = pkgutil.resolve_name(f"{__package__}.{known[name]}")
    return found
