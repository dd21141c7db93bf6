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
    return OBJECTIVES[name]
