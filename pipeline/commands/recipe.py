"""`fimbeam recipe`"""

import argparse

from fimbeam.pipeline.commands.recipe_flags import add_recipe_arguments, recipe_from
from fimbeam.pipeline.toml import to_toml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    print(to_toml(recipe_from(arguments, {})), end="")
