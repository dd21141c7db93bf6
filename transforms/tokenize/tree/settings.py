"""The tokenizer keys of the tree family."""

from dataclasses import dataclass

from fimbeam.transforms.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    """Grammars."""

    grammar: str = setting("python", "tree: python, java, or the path of any tree-sitter grammar.json.")
    grammar_language: str = setting("", "tree: the language of the files to take, where the grammar's name differs.")
    keep_layout: bool = setting(False, "tree: keep whitespace as text, so that decoding gives each file back exactly.")
    scanner_tokens: dict[str, str] = setting(
        {}, "tree: a pattern for each of the grammar's external tokens. One without a pattern may be any text."
    )
