"""Writes the reference of commands and of recipe keys from the code: `python docs/generate.py`"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from fimbeam.pipeline import Recipe
from fimbeam.pipeline.commands.build import FLAGS
from fimbeam.pipeline.toml import toml_value

REFERENCE = Path(__file__).parent / "reference"
_NOTICE = "<!-- Do not edit this page. `python docs/generate.py` writes it from the code. -->"

_COMMANDS_INTRODUCTION = """\
# Commands

This page lists every command and option, as `--help` does. Where an option is shown with a real value, as in
`--seed 0`, that value is its default. [Running a build](../concepts/builds.md#exit-status) lists the exit statuses."""

_RECIPE_INTRODUCTION = """\
# Recipe keys

This page lists every key of a recipe. You can set a key in a TOML file that you pass with `--recipe`, or on the command
line with `--set`. [Running a build](../concepts/builds.md#recipes) explains how the two combine."""

# An indented name, and then its help, which a long name pushes to the next line.
_ENTRY = re.compile(r"^( {2}| {4})(\S+(?: \S+)*)(?:(?: {2,}|\n {5,})(.+))?$", re.MULTILINE)
_OPTIONAL_FLAG = re.compile(r" \[-(?:[^][]|\[[^][]*\])*\]")


def pages() -> dict[Path, str]:
    contents = {
        "cli.md": [_COMMANDS_INTRODUCTION, *_command([])],
        "recipe.md": [_RECIPE_INTRODUCTION, *_sections(Recipe())],
    }
    return {REFERENCE / name: "\n\n".join([_NOTICE, *paragraphs]) + "\n" for name, paragraphs in contents.items()}


def _command(words: list[str]) -> Iterator[str]:
    """The paragraphs about one command, and about those below it."""
    # Python versions wrap and colour help differently, so this asks for neither.
    environment = os.environ | {"COLUMNS": "10000", "PYTHON_COLORS": "0"}
    command = [sys.executable, "-m", "fimbeam.pipeline", *words, "--help"]
    usage, _, text = subprocess.check_output(command, env=environment, text=True).partition("\n")
    name = " ".join(["fimbeam", *words])
    yield f"## {name}"
    yield from (_escaped(line) for line in text.splitlines() if line[:1].strip() and not line.endswith(":"))
    required = _OPTIONAL_FLAG.sub("", usage.removeprefix(f"usage: {name}"))
    rows, below = [], []
    for indent, argument, summary in _ENTRY.findall(text):
        if len(indent) == 4:
            below.append(argument)
        if summary and not argument.startswith("-h,"):
            # Before Python 3.13, `-o, --output DIR` was `-o DIR, --output DIR`.
            argument = re.sub(r"^(-\w) [^,]+,", r"\1,", argument)
            flag = FLAGS.get(argument.split()[0]) if words == ["build"] else None
            rows.append([f"`{argument}`", _escaped(summary) + (f" (the recipe key `{flag[0]}`)" if flag else "")])
    options = " [OPTIONS]" if any(argument.startswith("`-") for argument, _ in rows) else ""
    yield f"```text\n{name}{options}{required}\n```"
    yield _table(["Command" if below else "Argument", "Meaning"], rows)
    for word in below:
        yield from _command([*words, word])


def _sections(recipe: Any) -> Iterator[str]:
    for field in fields(recipe):
        value = getattr(recipe, field.name)
        yield f"## {field.name}"
        if is_dataclass(value):
            yield _escaped(value.__doc__ or "")
            kinds = get_type_hints(type(value))
            rows = [
                [
                    f"`{field.name}.{key.name}`",
                    f"`{toml_value(getattr(value, key.name))}`",
                    _escaped(key.metadata["doc"]) + _choices(kinds[key.name], key.metadata["doc"]),
                ]
                for key in fields(value)
            ]
            yield _table(["Key", "Default", "Meaning"], rows)
        else:
            yield f"{_escaped(field.metadata['doc'])} The default is `{toml_value(value)}`."


def _choices(kind: Any, doc: str) -> str:
    """The values that a key takes, unless its comment names them all."""
    if get_origin(kind) is not Literal or all(str(value) in doc for value in get_args(kind)):
        return ""
    *others, last = (f"`{value}`" for value in get_args(kind))
    return f" It is {', '.join(others)} or {last}."


def _escaped(text: str) -> str:
    """On one line, and with nothing outside backticks that Markdown would take for markup."""
    return re.sub(r"(`[^`]*`)|[<*\\]", lambda match: match[1] or f"\\{match[0]}", " ".join(text.split()))


def _table(header: list[str], rows: list[list[str]]) -> str:
    head, *body = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [header, *rows])
    return "\n".join([head, "|---" * len(header) + "|", *body])


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
