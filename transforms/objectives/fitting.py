"""Makes the run's tokenizer, given or trained, and fits it to the objective."""

from dataclasses import dataclass, replace

import pyarrow.compute as pc

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine import Blob, Channel, Inputs, Output
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text_form import text_warnings
from fimbeam.transforms.staging.part import SAMPLE
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import create_tokenizer, train_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.shipping import Shipment, ship
from fimbeam.transforms.tokenizers.twins import twin_advice

TOKENIZER = Channel("tokenizer", Blob)
"""A packed `Shipment`."""


def given_tokenizer(asked: TokenizerSettings, spec: ExampleSpec, writes_text: bool = False) -> Shipment:
    tokenizer, settings = create_tokenizer(asked)
    objective_class(spec).check(spec, type(tokenizer))
    notes = tokenizer.notes
    if missing := _missing(tokenizer, spec):
        if not (asked.add_sentinels or tokenizer.preset.lacks_sentinels):
            is_optional = "fim_prefix" in missing and spec.examples.objective == "fim"
            plain = " With --fim-rate 0 it needs no FIM sentinels." if is_optional else ""
            mode = "" if spec.repo.mode == "file" else f" in {spec.repo.mode} mode"
            advice = twin_advice(tokenizer.vocabulary, missing, tokenizer.preset.layout)
            remedy = (
                f"{advice} Otherwise, --add-sentinels adds new ones."
                if advice
                else "Pass --add-sentinels to extend its vocabulary, "
                f"or name tokens that it has with --set tokenizer.roles.{next(iter(missing))}=TOKEN."
            )
            raise RequestError(
                f"The tokenizer {asked.name} has no token for {_some(missing)}, which the "
                f"{spec.examples.objective} objective needs{mode}. {remedy}{plain}"
            )
        before, tokenizer = tokenizer.size, tokenizer.extended(missing)
        notes += (
            f"Added control tokens for {_some(missing)}: the vocabulary grew from {before:,} to {tokenizer.size:,}. "
            "Resize the model's embeddings to match.",
        )
    shipment = _fitted(tokenizer, settings, spec, notes, asked.layout)
    if writes_text:
        misreading = text_warnings(objective_class(spec)(tokenizer, spec), shipment.files)
        shipment = replace(shipment, warnings=(*shipment.warnings, *misreading))
    return shipment


@dataclass(frozen=True)
class TrainTokenizer:
    settings: TokenizerSettings
    spec: ExampleSpec
    takes, gives, activity = (SAMPLE,), (TOKENIZER,), "train"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        texts = inputs.table(SAMPLE).sort_by([("draw", "ascending"), ("text", "ascending")])["text"]
        sizes = pc.cumulative_sum(pc.binary_length(texts)).to_numpy()
        count = max(1, int(sizes.searchsorted(self.settings.sample_bytes, "right")))
        tokenizer = train_tokenizer(texts[:count].to_pylist(), self.settings)
        if missing := _missing(tokenizer, self.spec):
            tokenizer = tokenizer.extended(missing)
        note = (
            f"No --tokenizer was given, so one of {tokenizer.size:,} tokens was trained on {count:,} of the kept "
            f"files ({sizes[count - 1] / 1e6:.1f} MB). It suits a new model only."
        )
        shipment = _fitted(tokenizer, self.settings, self.spec, (note, *tokenizer.notes), self.settings.layout)
        output.send(TOKENIZER, inputs.key, Blob.of(shipment.pack(), output.work))


def _missing(tokenizer: Tokenizer, spec: ExampleSpec) -> dict[str, str]:
    needs = objective_class(spec).needs(spec, tokenizer)
    return {role: spelling for role, spelling in needs.items() if role not in tokenizer.roles}


def _fitted(
    tokenizer: Tokenizer, settings: TokenizerSettings, spec: ExampleSpec, notes: tuple[str, ...], layout: str
) -> Shipment:
    """`layout` is the recipe's own. One that a saved tokenizer brings need not be of use."""
    # An objective refuses, as it is made, what does not suit it.
    objective = objective_class(spec)(tokenizer, spec)
    idle = layout and "fim_prefix" not in objective.needs(spec, tokenizer)
    warnings = ("tokenizer.layout had no effect on the examples, since none is rearranged.",) if idle else ()
    return ship(tokenizer, settings, notes, (*warnings, *objective.warnings()))


def _some(roles: dict[str, str]) -> str:
    return ", ".join(list(roles)[:6]) + (f" and {len(roles) - 6} more" if len(roles) > 6 else "")
