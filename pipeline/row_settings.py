"""Refuses settings that do not suit the objective, before the job starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.objectives.fim import spm_rate
from fimbeam.transforms.objectives.text_form import check_text_form
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.families import check_trainable, family_class
from fimbeam.transforms.tokenizers.presets import named_preset

_NOT_FOR_SAMPLES = {
    "mix.tokens": "Give --examples instead.",
    "mix.shares": "Use mix.language_weights instead.",
    "mix.input_shares": "Use mix.input_weights instead.",
    "read.prose": "It learns from code alone.",
}
_NOT_FOR_COMMITS = {
    **_NOT_FOR_SAMPLES,
    "fim.": "It has no middles.",
    "repo.": "It takes one commit at a time.",
    "mix.epochs": "It draws no example twice.",
    "tokenizer.dropout": "Drop it.",
}
_NOT_FOR = {
    "completion": {
        **_NOT_FOR_SAMPLES,
        "fim.": "Its holes follow the completion section, and tokenizer.layout states their order.",
        "repo.": "Its context follows --editor.",
        "mix.epochs": "It draws no hole twice, so raise --examples instead.",
        "tokenizer.dropout": "Its prompts have the ids that an editor's request gets.",
    },
    "next-edit": _NOT_FOR_COMMITS | {"completion.": "Its prompts follow next_edit.template."},
    "commit": _NOT_FOR_COMMITS,
}
_ONLY_FOR = {
    "completion.": ("completion",),
    "next_edit.": ("next-edit",),
    "examples.count": ("completion", "next-edit", "commit"),
    "output.separate_provenance": ("completion", "next-edit"),
}


def check_row_settings(recipe: Recipe) -> None:
    objective, name = objective_class(recipe.example_spec), recipe.examples.objective
    _check_scope(recipe)
    if not recipe.tokenizer.name:
        check_trainable(recipe.tokenizer)
        objective.check(recipe.example_spec, family_class(recipe.tokenizer.family))
        if recipe.output.writes_text:
            check_text_form(family_class(recipe.tokenizer.family))
        if name == "fim":
            spm_rate(recipe.fim, named_preset(recipe.tokenizer.preset or "generic").stating(recipe.tokenizer.layout))
    if not objective.packs and recipe.pack.mode == "concatenate":
        raise RequestError(f"An example of the {name} objective cannot be cut. Choose another pack.mode.")
    _check_formats(recipe)
    if (test := recipe.for_test) and name == "fim":
        with refusing_test():
            objective_class(test.example_spec).check(test.example_spec, family_class(recipe.tokenizer.family))


@contextmanager
def refusing_test() -> Iterator[None]:
    try:
        yield
    except RequestError as error:
        raise RequestError(f"No test can be made. {error} Or do without, by --set examples.test_count=0.") from None


def changed_keys(recipe: Recipe) -> list[str]:
    """Those of its sections that do not have their defaults."""
    defaults = Recipe()
    return [
        f"{section}.{key.name}"
        for section in defaults.to_dict()
        for key in fields(getattr(defaults, section))
        if getattr(getattr(recipe, section), key.name) != getattr(getattr(defaults, section), key.name)
    ]


def _check_scope(recipe: Recipe) -> None:
    name = recipe.examples.objective
    for key in changed_keys(recipe):
        for start, instead in _NOT_FOR.get(name, {}).items():
            if key.startswith(start):
                raise RequestError(f"{key} does not apply to the {name} objective. {instead}")
        shapes_test = key.startswith("completion.") and name == "fim" and recipe.for_test
        for start, takers in _ONLY_FOR.items():
            if key.startswith(start) and name not in takers and not shapes_test:
                raise RequestError(
                    f"{key} does not apply to the {name} objective. Add --objective {takers[0]}, or drop it."
                )
    if recipe.repo.mode == "cross_file" and (keys := recipe.mix.budget_keys):
        raise RequestError(
            f"{keys[0]} does not apply in cross_file mode, where a file's tokens depend on which others are drawn. "
            "Use weights, or repo.mode=repository."
        )
    weights = (*recipe.mix.language_weights.values(), *recipe.mix.input_weights.values())
    if recipe.of_commits and max(weights, default=1) > 1:
        raise RequestError(f"The {name} objective repeats no example, so no weight can be over 1. Lower the others.")


def _check_formats(recipe: Recipe) -> None:
    objective, output = objective_class(recipe.example_spec), recipe.output
    # What there is one of for each piece is provenance, which Megatron's files have beside them.
    columns = [column for column in objective.columns(recipe.example_spec) if column.per != "piece"]
    if "megatron" in output.formats and columns and not recipe.of_commits:
        raise RequestError(
            f"Megatron's files hold ids alone, and these rows need {columns[0].name} too. "
            "Use --format parquet or tfrecord."
        )
    if output.writes_text and not objective.has_text_form:
        raise RequestError(f"The {recipe.examples.objective} objective masks tokens, so it has no text for jsonl.")
    if output.writes_text and any(column.name == "completion_mask" for column in columns):
        raise RequestError(
            "jsonl has no place for fim.completion_mask. Use --format parquet, or --objective completion."
        )
    if len(output.row_formats) == 1 and output.writes_text:
        idle = ("pack.", "output.separate_provenance", "tokenizer.dropout")
        if key := next((key for key in changed_keys(recipe) if key.startswith(idle)), ""):
            raise RequestError(f"{key} applies to rows of ids, and jsonl holds text. Drop it, or add --format parquet.")
