"""Java and C++ from words back to code, laid out as CodeGen does wherever that keeps the meaning."""

import re
import textwrap
from collections.abc import Iterator

from fimbeam.transforms.tokenizers.lexical import braces
from fimbeam.transforms.tokenizers.lexical.literals import restore
from fimbeam.transforms.tokenizers.lexical.markers import ENDCOM, NEW_LINE
from fimbeam.transforms.tokenizers.lexical.words import Joined

# CodeGen's indentation drifts right after every `{ 1 , 2 }`, which would make a long table's text quadratic.
_DEEPEST = 32
_STRING_OPENING = re.compile("(u8|[uUL])?[\"']")
_STRING = re.compile(rf"(?:u8|[uUL])?(?:{braces.QUOTED})", re.VERBOSE | re.DOTALL)
_TEXT_BLOCK = re.compile(braces.TEXT_BLOCK, re.DOTALL)
_RAW_OPENING = re.compile(braces.RAW_OPENING, re.ASCII)
_KEYWORD = re.compile(r"#[ \t]*(\w*)", re.ASCII)
_END_OF_DIRECTIVE = re.compile(rf"(?= {NEW_LINE}+(?: |\Z))")
_PARAMETERS = re.compile(r"\A(#\s*define [^ ]+) \((?= )")


def relex(words: list[str], processed: bool) -> Iterator[str]:
    """The tokens, with the words of each literal and directive put together again. Markers are still in them."""
    spaced = Joined(words, " ")
    joined = Joined(words, "") if processed else spaced
    index = 0
    in_directive = False
    while index < len(words):
        word, start = words[index], joined.starts[index]
        if word.startswith("//"):
            word, index = joined.take_through(index, ENDCOM)
        elif word.startswith("/*"):
            word, index = joined.take_through(index, "*/", skip=2)
        elif word.startswith('"""'):
            word, index = spaced.take(index, _end(_TEXT_BLOCK.match(spaced.text, spaced.starts[index])))
        elif raw := _RAW_OPENING.match(word):
            closing = f'){raw["delimiter"]}"'
            word, index = spaced.take_through(index, closing, skip=raw.end())
        elif _STRING_OPENING.match(joined.text if word == "u8" else word, start if word == "u8" else 0):
            word, index = joined.take(index, _end(_STRING.match(joined.text, start)))
        elif not in_directive and (directive := _KEYWORD.match(spaced.text, spaced.starts[index])) and word:
            in_directive = directive[1] not in braces.WITHOUT_NEW_LINE
            whole_line = in_directive and directive[1] not in braces.LEXED
            end = _end(_END_OF_DIRECTIVE.search(spaced.text, directive.start())) if whole_line else directive.end()
            word, index = spaced.take(index, end)
        else:
            in_directive = in_directive and not word.startswith(NEW_LINE)
            index += 1
        if word:
            yield word


def _end(match: re.Match[str] | None) -> int:
    return match.end() if match else -1


def unlex(tokens: list[str]) -> str:
    output = []
    level = 0
    for line in _lines(tokens):
        if line[:1] == ["}"]:
            level = max(level - 1, 0)
        margin = "  " * min(level, _DEEPEST)
        output.append(margin + " ".join(_text(token, margin) for token in line))
        level += line[-1:] == ["{"]
    return "\n".join(output)


def _lines(tokens: list[str]) -> Iterator[list[str]]:
    line: list[str] = []
    angles = braces.Angles()
    previous = ""
    in_directive = False
    names_due = -1
    for token in tokens:
        if token.startswith(NEW_LINE):
            yield line
            yield from ([] for _ in token[1:])
            line, in_directive, names_due, previous = [], False, -1, token
            continue
        directive = None if in_directive else _KEYWORD.match(token)
        is_comment = token.startswith(("//", "/*"))
        if line and (directive or names_due == 0):
            yield line
            line, names_due = [], -1
        if directive:
            names_due = braces.WITHOUT_NEW_LINE.get(directive[1], -1)
            in_directive = names_due < 0
        elif names_due > 0 and not is_comment:
            names_due -= 1
        if token == previous == ">" and angles.open and line:
            line[-1] += token
        else:
            line.append(token)
        if token in braces.SEEN_BY_ANGLES:
            angles.see(token, previous)
        previous = token
        if (is_comment or token in (";", "{", "}")) and not in_directive and names_due < 1:
            yield line
            line, names_due = [], -1
    yield line


def _text(token: str, margin: str) -> str:
    text = restore(token.replace(f" {ENDCOM}", "").replace(ENDCOM, ""))
    if text.startswith("#"):
        return _PARAMETERS.sub(r"\1(", text)
    if "\n" not in text:
        return text
    first, _, rest = text.partition("\n")
    if text.startswith('"""'):
        lines = textwrap.dedent(rest).split("\n")
    elif text.startswith("/*"):
        lines = [line.lstrip(" ") for line in rest.split("\n")]
    else:
        return text
    return f"\n{margin}".join([first, *lines])
