"""`fimbeam recipe`, and the flags by which any command is given a recipe."""

import argparse
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from fimbeam.pipeline.toml import to_toml
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.recipe import KEY_TYPES, Recipe


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", metavar="FILE.toml", help="every setting; flags win over the file")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="one setting")


def recipe_from(arguments: argparse.Namespace, flags: Mapping[str, Any]) -> Recipe:
    """The file's settings, under those of `--set`, under the flags that were given. Flags are named by their keys."""
    recipe = Recipe.from_file(arguments.recipe) if arguments.recipe else Recipe()
    settings = _assignments(arguments.set, recipe)
    for name, value in flags.items():
        if value is not None:
            settings[name] = _parsed(value, KEY_TYPES[name]) if isinstance(value, str) else value
    return recipe.updated(settings)


def _assignments(assignments: Iterable[str], recipe: Recipe) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise RequestError(f"--set takes SECTION.KEY=VALUE, such as fim.rate=0.9, not {assignment!r}.")
        section, _, rest = name.partition(".")
        key, _, entry = rest.partition(".")
        if entry and (name := f"{section}.{key}") in KEY_TYPES:
            # One entry of a table, such as tokenizer.roles.end, joins those that it has.
            table = settings.get(name, recipe.to_dict()[section][key])
            table = table if isinstance(table, dict) else {}
            readings = (table | {entry: value} for value in _readings(text))
            settings[name] = _first_fitting(list(readings), KEY_TYPES[name])
        else:
            settings[name] = _parsed(text, KEY_TYPES.get(name, Any))
    return settings


def _parsed(text: str, kind: Any) -> Any:
    return _first_fitting(list(_readings(text)), kind)


def _readings(text: str) -> Iterator[Any]:
    """What a value may mean without the quotes and brackets that a shell makes awkward."""
    items = [item.strip() for item in text.split(",") if item.strip()]
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        # TOML would take the rest of a bare value for a comment.
        if "#" not in text or text.startswith(('"', "'", "[", "{")):
            yield tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    with suppress(ValueError):
        yield float(text)
    with suppress(ValueError):
        yield {key.strip(): float(weight) for key, weight in (item.split("=") for item in items)}
    yield from (text, items, text.lower(), [item.lower() for item in items])


def _first_fitting(readings: list[Any], kind: Any) -> Any:
    """Where none fits, one of the right type, so that the recipe's error is about the value."""
    right_type = []
    for reading in readings:
        try:
            msgspec.convert(reading, kind)
            return reading
        except msgspec.ValidationError as fault:
            if ", got `" not in str(fault):
                right_type.append(reading)
    return (right_type or readings)[0]


add_arguments = add_recipe_arguments


def run(arguments: argparse.Namespace) -> None:
    print(to_toml(recipe_from(arguments, {})), end="")
