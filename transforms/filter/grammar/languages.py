"""One entry for each language that has a grammar. To add one, list it here and its wheel in `setup.py`."""

import importlib
from dataclasses import dataclass
from functools import cache

from tree_sitter import Language, Parser


@dataclass(frozen=True)
class Grammar:
    module: str
    loader: str = "language"


GRAMMARS = {
    "c": Grammar("tree_sitter_c"),
    "c#": Grammar("tree_sitter_c_sharp"),
    "c++": Grammar("tree_sitter_cpp"),
    "go": Grammar("tree_sitter_go"),
    "java": Grammar("tree_sitter_java"),
    "javascript": Grammar("tree_sitter_javascript"),
    "kotlin": Grammar("tree_sitter_kotlin"),
    "lua": Grammar("tree_sitter_lua"),
    "php": Grammar("tree_sitter_php", "language_php"),
    "python": Grammar("tree_sitter_python"),
    "ruby": Grammar("tree_sitter_ruby"),
    "rust": Grammar("tree_sitter_rust"),
    "scala": Grammar("tree_sitter_scala"),
    "shell": Grammar("tree_sitter_bash"),
    "swift": Grammar("tree_sitter_swift"),
    "tsx": Grammar("tree_sitter_typescript", "language_tsx"),
    "typescript": Grammar("tree_sitter_typescript", "language_typescript"),
}


def parser_for(language: str) -> Parser:
    """A new parser, which costs microseconds. One thread uses it at a time."""
    return Parser(_load(language))


@cache
def _load(language: str) -> Language:
    grammar = GRAMMARS[language]
    return Language(getattr(importlib.import_module(grammar.module), grammar.loader)())
