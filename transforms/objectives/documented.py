"""Documented functions, taken from a file by its outline: the description, and the code without it."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from fimbeam.transforms.syntax.outline import Outline

_STRING = re.compile(r"""[rRuU]?("{3}|'{3}|"|')(.*)\1""", re.DOTALL)
_MARKER = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//+!?|#+|--+(?:\[\[)?|=begin|=end) ?", re.MULTILINE)


class Function(NamedTuple):
    description: str
    code: str
    span: tuple[int, int]
    doc_span: tuple[int, int]


def documented_functions(data: bytes, outline: Outline) -> Iterator[Function]:
    for start, end, body_start, body_end, doc_start, doc_end in outline.functions.tolist():
        if doc_end == 0 or body_start >= body_end:
            continue
        code = data[start:end]
        if doc_start >= start:
            rest = data[doc_end:end]
            before, newline, indent = data[start:doc_start].rpartition(b"\n")
            # A docstring on lines of its own takes them with it.
            own_lines = newline and not indent.strip() and rest.lstrip(b" \t").startswith(b"\n")
            code = before + rest.lstrip(b" \t") if own_lines else data[start:doc_start] + rest.lstrip(b"; \t")
        lead = data[data.rfind(b"\n", 0, start) + 1 : start]
        indent = lead[: len(lead) - len(lead.lstrip())]
        if description := _prose(data[doc_start:doc_end].decode().strip()):
            text = textwrap.dedent((indent + code).decode()).lstrip(" \t") + "\n"
            yield Function(description, text, (start, end), (doc_start, doc_end))


def _prose(comment: str) -> str:
    if literal := _STRING.fullmatch(comment):
        return inspect.cleandoc(literal[2]).strip()
    return _MARKER.sub("", comment.removesuffix("*/").removesuffix("]]")).strip()
