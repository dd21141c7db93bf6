"""The compiled parser that goes with a grammar.json."""

import importlib
from collections.abc import Container, Iterable
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Parser

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.tokenizers.tree.rules import Symbol


class Wheel(NamedTuple):
    module: str
    grammar: str

    @property
    def package(self) -> str:
        return self.module.replace("_", "-")


def wheel_for(grammar: str, language: str) -> Wheel:
    return Wheel(GRAMMARS[language].module if language in GRAMMARS else f"tree_sitter_{grammar}", grammar)


@cache
def load(wheel: Wheel) -> Language:
    try:
        module = importlib.import_module(wheel.module)
        language = Language((getattr(module, f"language_{wheel.grammar}", None) or module.language)())
        Parser(language)  # Refuses a parser that another version of tree-sitter generated.
    except (ImportError, AttributeError, ValueError) as error:
        raise RequestError(
            f"The {wheel.grammar} grammar needs its parser ({error}). "
            f"Install {wheel.package}, in the version that the grammar.json came from."
        ) from None
    return language


def kinds(wheel: Wheel) -> list[Symbol | None]:
    """By the parser's own numbers. None for those that never show in a tree."""
    language = load(wheel)
    return [
        Symbol(language.node_kind_for_id(kind) or "\0", language.node_kind_is_named(kind))
        if language.node_kind_is_visible(kind)
        else None
        for kind in range(language.node_kind_count)
    ]


def check_match(wheel: Wheel, symbols: Iterable[Symbol], unused: Container[str]) -> None:
    """`unused` names what the parser may know although no sequence holds it."""
    ours = {symbol for symbol in symbols if not symbol.trailing}
    theirs = {symbol for symbol in kinds(wheel) if symbol and (symbol in ours or symbol.name not in unused)}
    if odd := sorted(ours ^ theirs):
        raise RequestError(
            f"The grammar.json does not match the installed {wheel.package}: only one of them has "
            f"{', '.join(symbol.spelling for symbol in odd[:5])}. Take both from the same version."
        )
