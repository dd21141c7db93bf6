"""Strings, comments and plain text as words, and back."""

import re
from dataclasses import dataclass

import regex  # type: ignore[import-untyped]

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.tokenizers.lexical.markers import ENDCOM, NEW_LINE, SPACE, STRNEWLINE, TABSYMBOL

_WHITESPACE = {" ": SPACE, "\n": STRNEWLINE, "\t": TABSYMBOL}
_SPACES = re.compile("  +")
# Shortening an escape could leave a docstring that does not compile, or does not end.
_LONG_RUN = re.compile(r"(\\U[0-9a-fA-F]{8})|(([^\n\\])\3{4})(?>\3)++")
# `regex` has its own Unicode tables, where `re` has those of the Python version.
_TWO_WORD_CHARACTERS = regex.compile(r"[\p{L}\p{N}_][^\p{L}\p{N}_]*+[\p{L}\p{N}_]")
_LETTER = regex.compile(r"\p{L}")
_PASSES = [
    (regex.compile(r"(\P{Nd})([^\P{P}\\])"), r"\1 \2 "),
    (regex.compile(r"([^\P{P}\\])(\P{Nd})"), r" \1 \2"),
    (regex.compile(r"(\p{S})"), r" \1 "),
]
# Where backslash-n would not mean a line break: in a raw string, after a backslash, or in an f-string's field.
_RAW = re.compile("[A-Za-z]?[rR]")
_FORMATTED = re.compile("[fFtT]")
_BREAK_IN_FIELD = re.compile(r"\{[^{}\n]*+\n")


@dataclass(frozen=True)
class Literals:
    """What a lexer does with strings and comments."""

    keep_comments: bool = True
    process: bool = True

    def string(self, text: str, protected: tuple[str, ...]) -> str:
        if self.process:
            return spread(text, protected)
        if "\n" not in text:
            return text
        verbatim = _RAW.match(text) or "\\\n" in text or (_FORMATTED.match(text) and _BREAK_IN_FIELD.search(text))
        return text.replace("\n", NEW_LINE if verbatim else "\\n")

    def comment(self, text: str, protected: tuple[str, ...]) -> list[str]:
        """One token, or none. The first protected sequence is the one that opens a line comment."""
        if not self.keep_comments or not _TWO_WORD_CHARACTERS.search(text):
            return []
        text = _LONG_RUN.sub(lambda run: run[1] or run[2], _SPACES.sub(" ", text))
        if not text.startswith(protected[0]):
            return [self.string(text, protected)]
        if self.process:
            return [spread(text, protected, f" {ENDCOM}")]
        return [f"{self.string(text, protected)} {ENDCOM}"]


def spread(text: str, protected: tuple[str, ...] = (), ending: str = "") -> str:
    """The text with markers for its whitespace, and spaces around its punctuation, symbols and protected sequences."""
    for character, marker in _WHITESPACE.items():
        text = text.replace(character, f" {marker} ")
    shields = {chr(0xDC00 + index): sequence for index, sequence in enumerate(protected) if sequence in text}
    for shield, sequence in shields.items():
        text = text.replace(sequence, f" {shield} ")
    text += ending
    for pattern, replacement in _PASSES:
        text = pattern.sub(replacement, text)
    text = " ".join(filter(None, text.split(" ")))
    for shield, sequence in shields.items():
        text = text.replace(shield, sequence)
    # CodeGen means to rejoin a prefix such as f to its quote, and joins every word that ends in that letter.
    return text.replace(f"{text[0]} ", text[0]) if _LETTER.match(text) else text


def restore(text: str) -> str:
    """The whitespace that the markers stand for."""
    for character, marker in _WHITESPACE.items():
        text = text.replace(marker, character)
    return text.replace(NEW_LINE, "\n")


def will_not_lex(source: str, offset: int, problem: str) -> Rejection:
    line = source.count("\n", 0, offset) + 1
    return Rejection("will_not_lex", f"line {line}: {problem}")
