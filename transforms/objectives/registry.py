"""The objectives by name. A module and a line here add one."""

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.base import Objective
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.fim import Fim
from fimbeam.transforms.objectives.glm import Glm
from fimbeam.transforms.objectives.mlm import Mlm
from fimbeam.transforms.objectives.pairs import Pairs
from fimbeam.transforms.objectives.span_corruption import SpanCorruption
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.repos.objective import RepoFim

OBJECTIVES: dict[str, type[Objective]] = {
    "fim": Fim,
    "causal": Causal,
    "glm": Glm,
    "span-corruption": SpanCorruption,
    "mlm": Mlm,
    "pairs": Pairs,
}


def objective_class(recipe: Recipe) -> type[Objective]:
    name = recipe.examples.objective
    if name not in OBJECTIVES:
        raise RequestError(f"There is no objective {name!r}. Choose one of {', '.join(OBJECTIVES)}.")
    if recipe.repo.mode == "file":
        return OBJECTIVES[name]
    if name not in ("fim", "causal"):
        raise RequestError(
            f"The {name} objective takes one file at a time. Leave repo.mode unset, or use fim or causal."
        )
    return RepoFim
