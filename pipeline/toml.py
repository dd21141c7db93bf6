"""A recipe as TOML."""

import json
import re
import textwrap
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from fimbeam.transforms.recipe import KEY_DOCS, Recipe


def to_toml(recipe: Recipe) -> str:
    """Every setting, each with its comment."""
    lines = []
    sections = {name: settings for name, settings in vars(recipe).items() if name != "steps"}
    for section, settings in sections.items():
        lines += [*_comment(settings.__doc__), f"[{section}]"]
        for key in fields(settings):
            lines += [*_comment(key.metadata["doc"]), f"{key.name} = {toml_value(getattr(settings, key.name))}"]
        lines.append("")
    lines += _comment(KEY_DOCS["steps"])
    for step in recipe.to_dict().get("steps", ()):
        lines += ["[[steps]]", *(f"{key} = {toml_value(value)}" for key, value in step.items())]
    return "\n".join([*lines, ""])


def toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key) for key in value)
        entries = ", ".join(f"{key} = {toml_value(inner)}" for key, inner in zip(keys, value.values(), strict=True))
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), 110, initial_indent="# ", subsequent_indent="# ")
