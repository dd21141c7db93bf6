"""What a budget and its shares came to, for the manifest."""

from fimbeam.pipeline.output.published import published_recipe
from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.dataset.manifest import MixFacts, Share
from fimbeam.transforms.mix.budget import with_rest


def mix_facts(plan: Plan) -> MixFacts | None:
    if not (budget := plan.budget):
        return None
    supply, taken = (budget.table(plan.tally, name) for name in ("supply", "taken"))
    recipe, shares = published_recipe(plan.recipe)["mix"], []
    for axis, by, asked in (1, "language", recipe["shares"]), (0, "input", recipe["input_shares"]):
        rows = zip([*asked, ""], with_rest(asked.values()), supply.sum(axis), taken.sum(axis), strict=True)
        for name, share, had, got in rows if asked else ():
            shares.append(Share(by=by, name=name, asked=share, supply=int(had), tokens=int(got)))
    return MixFacts(supply=int(supply.sum()), tokens=int(taken.sum()), shares=shares)
