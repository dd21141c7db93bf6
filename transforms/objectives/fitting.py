"""Makes the run's tokenizer, given or trained, and fits it to the objective."""

from dataclasses import dataclass

import pyarrow.compute as pc

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine.slices import Slice, gather
from fimbeam.transforms.engine.task import Output, store
from fimbeam.transforms.objectives.registry import objective_class
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import create_tokenizer, train_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.shipping import Shipment, ship


def given_tokenizer(recipe: Recipe) -> Shipment:
    tokenizer, settings = create_tokenizer(recipe.tokenizer)
    objective_class(recipe).check(recipe, type(tokenizer))
    notes = tokenizer.notes
    if missing := _missing(tokenizer, recipe):
        if not recipe.tokenizer.add_sentinels:
            plain = " With --fim-rate 0 it needs no FIM sentinels." if "fim_prefix" in missing else ""
            mode = "" if recipe.repo.mode == "file" else f" in {recipe.repo.mode} mode"
            raise RequestError(
                f"The tokenizer {recipe.tokenizer.name} has no token for {_some(missing)}, which the "
                f"{recipe.examples.objective} objective needs{mode}. Pass --add-sentinels to extend its vocabulary, "
                f"or name tokens that it has with --set tokenizer.roles.{next(iter(missing))}=TOKEN.{plain}"
            )
        before, tokenizer = tokenizer.size, tokenizer.extended(missing)
        notes += (
            f"Added control tokens for {_some(missing)}: the vocabulary grew from {before:,} to {tokenizer.size:,}. "
            "Resize the model's embeddings to match.",
        )
    return _fitted(tokenizer, settings, recipe, notes)


@dataclass(frozen=True)
class TrainTokenizer:
    recipe: Recipe

    def __call__(self, slices: list[Slice], output: Output) -> None:
        settings = self.recipe.tokenizer
        with output.tally.timing("train"):
            sample = gather(slices, "sample")
            assert sample is not None
            texts = sample.sort_by([("draw", "ascending"), ("text", "ascending")])["text"]
            sizes = pc.cumulative_sum(pc.binary_length(texts)).to_numpy()
            count = max(1, int(sizes.searchsorted(settings.sample_bytes, "right")))
            tokenizer = train_tokenizer(texts[:count].to_pylist(), settings)
            if missing := _missing(tokenizer, self.recipe):
                tokenizer = tokenizer.extended(missing)
            note = (
                f"No --tokenizer was given, so one of {tokenizer.size:,} tokens was trained on {count:,} of the kept "
                f"files ({sizes[count - 1] / 1e6:.1f} MB). It suits a new model only."
            )
            shipment = _fitted(tokenizer, settings, self.recipe, (note, *tokenizer.notes))
            output.tally.sample("tokenizer", [store(output.work, shipment.pack())])


def _missing(tokenizer: Tokenizer, recipe: Recipe) -> dict[str, str]:
    detected = recipe.updated({"tokenizer.preset": tokenizer.preset.name})
    needs = objective_class(recipe).needs(detected, tokenizer.roles)
    return {role: spelling for role, spelling in needs.items() if role not in tokenizer.roles}


def _fitted(tokenizer: Tokenizer, settings: TokenizerSettings, recipe: Recipe, notes: tuple[str, ...]) -> Shipment:
    # An objective refuses, as it is made, what does not suit it.
    objective_class(recipe)(tokenizer, recipe)
    return ship(tokenizer, settings, notes)


def _some(roles: dict[str, str]) -> str:
    return ", ".join(list(roles)[:6]) + (f" and {len(roles) - 6} more" if len(roles) > 6 else "")
