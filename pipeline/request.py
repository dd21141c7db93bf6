"""Checks all that can be checked before the job starts, and gathers the files that the recipe names."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import xxhash

from fimbeam.pipeline.row_settings import check_row_settings, refusing_test
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.normal import without_surrogates
from fimbeam.transforms.dedup.earlier import Earlier, earlier_data_sets
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.filter.grammar.judge import check_grammars
from fimbeam.transforms.filter.rules.benchmarks import compile_benchmarks
from fimbeam.transforms.filter.rules.repos import compile_repos
from fimbeam.transforms.git.address import address_of, is_url, without_credentials
from fimbeam.transforms.objectives.encode import load_objective
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.read.inputs import check_input
from fimbeam.transforms.read.repository_lists import is_named, with_whole_names
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.storage.base import bucket_of
from fimbeam.transforms.tokenizers.shipping import Shipment
from fimbeam.transforms.user_steps.step import UserStep, checked_step

_CHECKED_INPUTS, _CHECKED_URLS = 200, 4
"""The workers check the rest as they list them."""
_UNRECORDED = {"run.cache": "", "read.anonymous": (), "read.requester_pays": (), "read.billing_project": ""}
"""These say how a build is run, and a data set is the same without them."""


@dataclass(frozen=True)
class Request:
    inputs: list[str]
    recipe: Recipe
    input_weights: dict[int, float]
    repos: bytes
    benchmarks: bytes
    earlier: tuple[Earlier, ...]
    steps: tuple[UserStep, ...]
    tokenizer: Shipment | None
    least_bytes: int = 0
    """What the inputs' first few files hold."""
    input_shares: dict[tuple[int, ...], float] = field(default_factory=dict)
    cache: str = ""

    def digest(self, listing: int, written: Mapping[str, Any]) -> str:
        """Changes with the recipe, any file that it names, and the listing of the inputs.

        It is the same in every release. So a key is left out if it has its default and the `written` recipe lacks it.
        """
        # Read back, so that 1 and 1.0 are the same.
        recipe = Recipe().updated(self.recipe.to_dict()).to_dict()
        for section, defaults in Recipe().to_dict().items():
            for key in defaults.keys() - written.get(section, {}).keys():
                if recipe[section][key] == defaults[key]:
                    del recipe[section][key]
            if not recipe[section]:
                del recipe[section]
        described = ("folder", "manifest_sha256", "documents")
        request = {
            "inputs": list(map(without_credentials, self.inputs)),
            "recipe": recipe,
            "input_weights": {},
            "benchmarks": self.benchmarks,
            "earlier": [msgspec.json.encode({key: vars(it)[key] for key in described}).decode() for it in self.earlier],
            # Without the hub's commit, which moves while the tokenizer stays the same.
            "tokenizer": self.tokenizer and {key: vars(self.tokenizer)[key] for key in ("facts", "notes", "files")},
        }
        later = filter(None, [*(step.sha256 for step in self.steps), self.repos])
        return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode([request, str(listing), *later], order="sorted"))


def absolute(path: str) -> str:
    path = storage.absolute(path)
    if without_surrogates(path) != path:
        raise RequestError(f"The name {path} is not UTF-8. Rename it, or give a link to it.")
    return path


def checked_request(inputs: Sequence[str], output: str, recipe: Recipe) -> Request:
    """Without its tokenizer, which `with_tokenizer` adds."""
    if not inputs or not all(inputs):
        raise RequestError("Name at least one input, and no empty one: a folder, file, archive or data set.")
    paths = list(dict.fromkeys(name if is_url(name) else absolute(name) for name in inputs))
    urls = [path for path in paths if is_url(path) and address_of(path)]
    checked = [path for path in paths[:_CHECKED_INPUTS] if not is_url(path)] + urls[:_CHECKED_URLS]
    glimpses = [check_input(path, recipe.reading) for path in checked]
    if len(paths) <= _CHECKED_INPUTS:
        _check_columns(recipe, {column for glimpse in glimpses for column in glimpse.columns})
    if absolute(output) in (*paths, *map(absolute, recipe.dedup.against)):
        raise RequestError(f"{output} is both an input and the output. Write the data set to a folder of its own.")
    if recipe.dedup.against and not recipe.run.runs("dedup"):
        raise RequestError("dedup.against needs the dedup stage, which this run skips. Drop one of the two.")
    if recipe.run.runs("grammar"):
        check_grammars()
    if recipe.examples.test_count != Recipe().examples.test_count and not recipe.read.cut_off:
        raise RequestError("examples.test_count applies only with --cut-off. Add that, or drop it.")
    if recipe.output.row_formats:
        check_row_settings(recipe)
    elif keys := recipe.mix.budget_keys:
        raise RequestError(
            f"{keys[0]} counts tokens, and --format documents has none. Set it in the build that tokenizes."
        )
    for name in recipe.read.prose:
        _numbers(paths, name, "read.prose")
    _check_buckets(recipe, paths, absolute(output))
    return Request(
        inputs=paths,
        recipe=replace(recipe, read=with_whole_names(recipe.read, paths)).updated(_UNRECORDED),
        input_weights=_input_weights(paths, recipe.mix.input_weights),
        repos=compile_repos(recipe.select),
        benchmarks=compile_benchmarks(recipe.decontaminate),
        earlier=earlier_data_sets(recipe.dedup),
        steps=tuple(map(checked_step, recipe.steps)),
        tokenizer=None,
        least_bytes=sum(glimpse.size for glimpse in glimpses),
        input_shares=_input_shares(paths, recipe.mix.input_shares),
        cache=recipe.run.cache and absolute(os.path.expanduser(recipe.run.cache)),
    )


def with_tokenizer(request: Request) -> Request:
    recipe = request.recipe
    if not (recipe.output.row_formats and recipe.tokenizer.name):
        return request
    shipment = given_tokenizer(recipe.tokenizer, recipe.example_spec, recipe.output.writes_text)
    if recipe.for_test and recipe.examples.objective == "fim":
        with refusing_test():
            load_objective(recipe.for_test.example_spec, Blob.of(shipment.pack()))
    return replace(request, tokenizer=shipment)


def _check_columns(recipe: Recipe, columns: set[str]) -> None:
    """`columns` are those that the inputs give their documents."""
    if recipe.read.keep_columns and not columns:
        raise RequestError("read.keep_columns applies to data sets of rows, and no input is one. Leave it out.")
    if not recipe.steps and (missing := recipe.select.min_scores.keys() - columns):
        raise RequestError(
            f"select.min_scores names {min(missing)!r}, which no file would have. "
            "Name the column in read.keep_columns, or add a step that scores it."
        )


def _check_buckets(recipe: Recipe, paths: list[str], output: str) -> None:
    for bucket in recipe.read.access:
        if bucket == bucket_of(output) or bucket not in map(bucket_of, paths):
            raise RequestError(
                f"read.anonymous and read.requester_pays are for buckets that only hold inputs, and {bucket} is none."
            )


def _input_weights(paths: list[str], weights: dict[str, float]) -> dict[int, float]:
    return {number: it for name, it in weights.items() for number in _numbers(paths, name, "mix.input_weights")}


def _input_shares(paths: list[str], shares: dict[str, float]) -> dict[tuple[int, ...], float]:
    groups = [_numbers(paths, name, "mix.input_shares") for name in shares]
    if sum(map(len, groups)) > len(set().union(*groups)):
        raise RequestError(f"mix.input_shares names an input twice, among {', '.join(shares)}. Take one out.")
    return dict(zip(groups, shares.values(), strict=True))


def _numbers(paths: list[str], name: str, key: str) -> tuple[int, ...]:
    if not (numbers := tuple(number for number, path in enumerate(paths) if is_named(path, name))):
        raise RequestError(f"{key} names {name!r}, which is not among the inputs.")
    return numbers
