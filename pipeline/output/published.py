"""The recipe as a data set shows it. A data set gets published, and whole paths tell of the machine that built it."""

import os
from collections.abc import Collection
from typing import Any, cast

from fimbeam.transforms import storage
from fimbeam.transforms.git.address import without_credentials
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.scrub.scrub import scrub_text


def published_recipe(recipe: Recipe) -> dict[str, Any]:
    settings = recipe.to_dict()
    for key in ("name", "grammar"):
        settings["tokenizer"][key] = _shortened(settings["tokenizer"][key])
    for section, key in (("decontaminate", "files"), ("dedup", "against"), ("read", "prose")):
        settings[section][key] = _distinct(settings[section][key])
    for key in ("repos", "exclude_repos"):
        names = settings["select"][key]
        settings["select"][key] = [f"@{_shortened(name[1:])}" if name[0] == "@" else name for name in names]
    for key in ("input_weights", "input_shares"):
        by_input = settings["mix"][key]
        settings["mix"][key] = dict(zip(_distinct(by_input), by_input.values(), strict=True))
    for step in settings.get("steps", ()):
        step.update(use=_shortened(step["use"]), options=_without_paths(step["options"]))
    return cast(dict[str, Any], scrubbed(settings, recipe))


def scrubbed(value: Any, recipe: Recipe) -> Any:
    """What the user typed may hold secrets too: an input's name, a URL, or a step's options."""
    if isinstance(value, dict):
        return {scrubbed(key, recipe): scrubbed(inner, recipe) for key, inner in value.items()}
    if isinstance(value, list):
        return [scrubbed(inner, recipe) for inner in value]
    return scrub_text(value, recipe.scrub) if isinstance(value, str) and recipe.run.runs("scrub") else value


def _shortened(name: str, parts: int = 1) -> str:
    name = without_credentials(name)
    is_whole = os.path.isabs(name) or storage.is_remote(name)
    return "/".join(name.rstrip("/").split("/")[-parts:]) if is_whole else name


def _distinct(paths: Collection[str]) -> list[str]:
    """With as few of their last parts as tell them apart."""
    depths = range(1, max(map(len, paths), default=0) + 2)
    return max(([_shortened(path, parts) for path in paths] for parts in depths), key=lambda names: len(set(names)))


def _without_paths(value: Any) -> Any:
    """Only a step knows which of its options are paths, so those are taken for paths that exist."""
    if isinstance(value, dict):
        return {key: _without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    return _shortened(value) or value if isinstance(value, str) and os.path.exists(value) else value
