"""What the parsing child does with one file."""

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.grammar.languages import parser_for
from fimbeam.transforms.filter.grammar.outline import Outline
from fimbeam.transforms.filter.grammar.settings import GrammarSettings


def examine(source: bytes, language: str, path: str, settings: GrammarSettings, outline: bool) -> tuple[str, bytes]:
    root = parser_for(language).parse(source).root_node
    if root.is_error and language not in ("c", "c++"):
        raise Rejection("syntax", "1:1")
    return language, Outline().pack() if outline else b""
