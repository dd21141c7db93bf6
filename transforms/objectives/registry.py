"""The objectives by name. A module and a line here add one."""

import pkgutil
from typing import TYPE_CHECKING

from fimbeam.transforms.core.errors import RequestError

if TYPE_CHECKING:
    from fimbeam.transforms.objectives.base import Objective
    from fimbeam.transforms.recipe import Recipe

# Named, not imported, since the recipe needs only the names.
OBJECTIVES = {
    "fim": "objectives.fim:Fim",
    "causal": "objectives.causal:Causal",
    "glm": "objectives.glm:Glm",
    "span-corruption": "objectives.span_corruption:SpanCorruption",
    "mlm": "objectives.mlm:Mlm",
    "pairs": "objectives.pairs:Pairs",
}
_OVER_REPOS = dict.fromkeys(("fim", "causal"), "objectives.repos.objective:RepoFim")


def objective_class(recipe: "Recipe") -> type["Objective"]:
    name, known = recipe.examples.objective, OBJECTIVES if recipe.repo.mode == "file" else _OVER_REPOS
    if name not in OBJECTIVES:
        raise RequestError(f"There is no objective {name!r}. Choose one of {', '.join(OBJECTIVES)}.")
    if name not in known:
        raise RequestError(
            f"The {name} objective takes one file at a time. Leave repo.mode unset, or use {' or '.join(known)}."
        )
    found: type[Objective] = pkgutil.resolve_name(f"fimbeam.transforms.{known[name]}")
    return found
