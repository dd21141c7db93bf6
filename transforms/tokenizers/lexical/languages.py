"""Source code to lexical tokens and back, in any of the languages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.tokenizers.lexical import braces, braces_printer, python
from fimbeam.transforms.tokenizers.lexical.literals import Literals
from fimbeam.transforms.tokenizers.lexical.markers import DEDENT, ENDCOM, INDENT, NEW_LINE, SPACE, STRNEWLINE, TABSYMBOL


class Language(NamedTuple):
    lex: Callable[[str, Literals], list[str]]
    relex: Callable[[list[str], bool], Iterator[str]]
    unlex: Callable[[list[str]], str]


_CPP = Language(partial(braces.lex, cpp=True), braces_printer.relex, braces_printer.unlex)
LANGUAGES = {
    "python": Language(python.lex, python.relex, python.unlex),
    "java": Language(partial(braces.lex, cpp=False), braces_printer.relex, braces_printer.unlex),
    "c++": _CPP,
    "c": _CPP,
}


def lex(source: str, language: str, literals: Literals) -> list[str]:
    """The tokens, with markers in them. Raises `Rejection`."""
    if language not in LANGUAGES:
        raise Rejection(
            "no_lexer",
            f"the lexical family reads {', '.join(LANGUAGES)}, and this is {language or 'of no known language'}; "
            "tokenizer.plain_text=fallback encodes it as text",
        )
    return LANGUAGES[language].lex(source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), literals)


def detokenize(text: str, language: str, processed: bool) -> str:
    """The code for tokens joined by spaces. Any text will do, such as a part of a file or a model's output."""
    _, relex, unlex = LANGUAGES[language]
    return unlex(list(relex(text.split(" "), processed)))


def is_plain_text(text: str, language: str, processed: bool) -> bool:
    """Whether decoded text is of a file that was not lexed: it has whitespace that is in no string or comment."""
    if any(marker in text for marker in (NEW_LINE, INDENT, DEDENT, ENDCOM)):
        return False
    # Python always has a NEW_LINE, and no lexed file has a real line break.
    if language == "python" or language not in LANGUAGES or "\n" in text:
        return True
    return not {SPACE, STRNEWLINE, TABSYMBOL}.isdisjoint(LANGUAGES[language].relex(text.split(" "), processed))
