"""Python to tokens and back. The standard library's lexer would give other tokens in each Python version."""

import re
from collections.abc import Iterator

from fimbeam.transforms.tokenizers.lexical.literals import Literals, restore, will_not_lex
from fimbeam.transforms.tokenizers.lexical.markers import DEDENT, ENDCOM, INDENT, NEW_LINE
from fimbeam.transforms.tokenizers.lexical.python_strings import PREFIX, QUOTES, is_formatted, string_end
from fimbeam.transforms.tokenizers.lexical.words import Joined

_PROTECTED = ("#", "\\n", '"""', "'''")
_MARGIN = re.compile(r"\n*([ \t\f]*)(#[^\n]*)?")
_END_OF_CODE = re.compile(rf"\n|\\\n|#[^\n]*|{QUOTES}|\Z")
_END_OF_LINE = re.compile(r"[ \t\f]*\n")
_CODE = re.compile(
    r"""[A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*
    | 0[xX][0-9a-fA-F_]+[lL]? | 0[bBoO][0-9_]+ | (?:\d[\d_]*\.?[\d_]* | \.\d[\d_]*) (?:[eE][-+]?\d[\d_]*)? [jJlL]?
    | (?:\*\*|//|>>|<<)=? | [-+*/%&|^@<>=!:]= | -> | <> | \.\.\. | \S""",
    re.VERBOSE | re.ASCII,
)
_OPENING = re.compile(rf"([A-Za-z]{{0,2}})({QUOTES})")
_NUMBER = re.compile(r"\.?[0-9]")


def lex(source: str, literals: Literals) -> list[str]:
    """Raises `Rejection`."""
    source += "\n"
    tokens: list[str] = []
    columns = [0]
    hollow = False
    position = 0
    while (margin := _MARGIN.match(source, position)) and (position := margin.end()) < len(source):
        if margin[2]:
            tokens += literals.comment(margin[2], _PROTECTED)
        if source[position] == "\n":
            continue
        column = len(margin[1].rpartition("\f")[2].expandtabs())
        if column > columns[-1]:
            columns.append(column)
            tokens.append(INDENT)
            hollow = True
        elif column < columns[-1]:
            if column not in columns:
                raise will_not_lex(source, position, "its indentation matches no outer level")
            tokens += _dedent(columns, column, hollow)
            hollow = False
        line, position = _logical_line(source, position, literals)
        if line:
            tokens += line
            tokens.append(NEW_LINE)
            hollow = False
    return tokens + _dedent(columns, 0, hollow)


def _dedent(columns: list[int], column: int, hollow: bool) -> list[str]:
    """A block is hollow if it held only a docstring, which was dropped."""
    tokens = ["pass", NEW_LINE] if hollow else []
    while columns[-1] > column:
        columns.pop()
        tokens.append(DEDENT)
    return tokens


def _logical_line(source: str, start: int, literals: Literals) -> tuple[list[str], int]:
    tokens: list[str] = []
    depth = 0
    position = start
    while stop := _END_OF_CODE.search(source, position):
        code = source[position : stop.start()]
        if words := _CODE.findall(code):
            tokens += words
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        found, position = stop[0], stop.end()
        if depth < 0:
            raise will_not_lex(source, stop.start(), "a bracket is closed that was never opened")
        if not found:
            break
        if found == "\n" and not depth:
            return tokens, position
        if found[0] == "#":
            tokens += literals.comment(found, _PROTECTED)
        elif found[0] in "\"'":
            prefix = tokens.pop() if words and code.endswith(words[-1]) and PREFIX.fullmatch(words[-1]) else ""
            if (position := string_end(source, position, prefix, found)) < 0:
                raise will_not_lex(source, stop.start(), "a string never ends")
            string = prefix + source[stop.start() : position]
            if not tokens and not is_formatted(prefix) and _END_OF_LINE.match(source, position):
                tokens += literals.comment(string, _PROTECTED)
            else:
                tokens.append(literals.string(string, _PROTECTED))
    raise will_not_lex(source, start, "the file ends inside this statement")


def relex(words: list[str], processed: bool) -> Iterator[str]:
    """The tokens, with the words of each string and comment put together again. Markers are still in them."""
    joined = Joined(words, "" if processed else " ")
    index = 0
    while index < len(words):
        word = words[index]
        # Processing leaves a prefix of two letters as a word of its own.
        split_prefix = processed and PREFIX.fullmatch(word) and index + 1 < len(words) and words[index + 1][:1] in "\"'"
        if opening := _OPENING.match(word + words[index + 1] if split_prefix else word):
            end = string_end(joined.text, joined.starts[index] + opening.end(), opening[1], opening[2])
            word, index = joined.take(index, end)
        elif word.startswith("#"):
            word, index = joined.take_through(index, ENDCOM)
        else:
            index += 1
        if word:
            yield word


def unlex(tokens: list[str]) -> str:
    output: list[str] = []
    level = 0
    previous = ""
    for token in tokens:
        if token in (INDENT, DEDENT):
            level = level + 1 if token == INDENT else max(level - 1, 0)
        elif token in (NEW_LINE, ENDCOM):
            output.append("\n")
            previous = ""
        else:
            output.append(_gap(previous, token) if previous else "    " * level)
            output.append(restore(token.replace(f" {ENDCOM}", ENDCOM)).replace(ENDCOM, "\n"))
            previous = "" if token.endswith(ENDCOM) else token
    return "".join(output)


def _gap(left: str, right: str) -> str:
    """A dot takes no space on either side, unless that would run it into a number."""
    if left in ("from", "import") or right[0] == "#":
        return " "
    if _NUMBER.match(left) and (right[0] == "." or right[0].isalnum()):
        return " "
    return "" if left[-1] == "." or right[0] == "." else " "
