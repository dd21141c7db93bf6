"""Java and C++ to tokens: the leaves of the tree-sitter grammars that CodeGen used, found without parsing.

A lexer cannot crash or hang, and is not misled by macros, on which a parser fails in most real C++ files.
"""

import re
from collections.abc import Iterator

from fimbeam.transforms.tokenizers.lexical.literals import Literals, will_not_lex
from fimbeam.transforms.tokenizers.lexical.markers import NEW_LINE

QUOTED = r""" "(?>[^"\\\n]++|\\.)*+" | '(?>[^'\\\n]++|\\.)*+' """
TEXT_BLOCK = r'"""(?>[^"\\]++|\\.|"(?!""))*+"""'
RAW_OPENING = r'(?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]{0,16})\('

_PROTECTED = ("//", "/*", "*/", "**/", '"""', "\\n", "\\r", ";", "{", "}", "\\'", '\\"', "\\\\")
_NAME = r"[A-Za-z_$\x80-\U0010ffff][\w$\x80-\U0010ffff]*"
_SPLICE = r"\\[ \t]*+\n"
_SUFFIX = r"(?:_\w+|sv?\b)?"
_OPERATOR = r"(?:<<|>>)=? | \+\+ | -- | && | \|\| | -> | :: | \.\.\. | [-+*/%&|^<>=!]="
_FLAGS = re.VERBOSE | re.DOTALL | re.ASCII
_JAVA = re.compile(
    rf"""\s*+(?: (?P<code> non-sealed\b | {_NAME} | [(),;{{}}] | \.?\d(?>[eEpP][-+]|[\w.])*+ | @interface\b
        | >>>=? | {_OPERATOR} | /(?![/*]) | [^"'/\#] )
    | (?P<comment> //[^\n]* | /\*.*?\*/ ) | (?P<verbatim> {TEXT_BLOCK} ) | (?P<string> (?!"{{3}})(?:{QUOTED}) )
    | (?P<broken> . ) | \Z )""",
    _FLAGS,
)
_CPP = re.compile(
    rf"""(?>\s++|{_SPLICE})*+(?: (?P<code> [(),;{{}}] | (?!(?:u8|[uUL])?(?:R?"|')){_NAME}
        | \.?\d(?>[eEpP][-+]|'?[\w.])*+ | (?<=__has_include\()<[^>\n]{{1,256}}> | <=> | ->\* | \.\* | \[\[
        | {_OPERATOR} | /(?![/*]) | [^"'/\#\w] )
    | (?P<comment> //(?>{_SPLICE}|[^\n])*+ | /\*.*?\*/ )
    | (?P<verbatim> {RAW_OPENING}.*?\)(?P=delimiter)"{_SUFFIX} ) | (?P<string> (?:u8|[uUL])?(?:{QUOTED}){_SUFFIX} )
    | (?P<directive> \#[ \t]*+(?P<keyword>\w*) )
    | (?P<broken> . ) | \Z )""",
    _FLAGS,
)
_REST_OF_LINE = re.compile(
    rf"""(?> [^\n\\/"']++ | {_SPLICE} | /\*.*?(?:\*/|\Z) | //(?>{_SPLICE}|[^\n])*+
    | "(?>[^"\\\n]++|\\.)*+"? | '(?>[^'\\\n]++|\\.)*+'? | [\\/] )*+""",
    _FLAGS,
)
_LINE_BREAK = re.compile(rf"({_SPLICE})|\n")
_BLANK = re.compile(r"\s*", re.ASCII)
_HEADER = re.compile(r"\s*(<[^>\n]*>)", re.ASCII)
_MACRO = re.compile(rf"\s*+({_NAME}(?:\([\w\s,.$\\]*\))?)", re.ASCII)
_PARAMETER = re.compile(rf"{_NAME}|\.\.\.|[(),]", re.ASCII)
_BEFORE_OPERAND = re.compile(r"(?:return|case|else|[-+*/%&|^<>=!~?:,;({[]+)\Z")
SEEN_BY_ANGLES = frozenset("<>(){};")
_CONTEXTUAL = frozenset([">>", ">>>", "]", *SEEN_BY_ANGLES])
# It bounds the length of a rejoined token.
_DEEPEST_ANGLES = 64

WITHOUT_NEW_LINE = {"ifdef": 1, "ifndef": 1, "else": 0, "endif": 0}
"""Directives that no marker ends, with the number of names that follow."""
LEXED = ("include", "if", "elif")
"""Directives whose line is lexed. The rest of any other's line is one token."""


def lex(source: str, literals: Literals, cpp: bool) -> list[str]:
    """Raises `Rejection`."""
    return _refine(_leaves(_CPP if cpp else _JAVA, source, 0, len(source), literals), cpp)


def _leaves(pattern: re.Pattern[str], source: str, position: int, end: int, literals: Literals) -> Iterator[str]:
    in_directive = position > 0
    while (match := pattern.match(source, position, end)) and (kind := match.lastgroup):
        text, position = match[kind], match.end()
        if kind == "code" or (kind == "directive" and in_directive):
            yield text
        elif kind == "string":
            close = max(text.rfind('"'), text.rfind("'")) + 1
            yield literals.string(text[:close], _PROTECTED) + text[close:]
        elif kind == "comment":
            yield from literals.comment(text.rstrip(" "), _PROTECTED)
        elif kind == "verbatim":
            yield text.replace("\n", NEW_LINE)
        elif kind == "directive":
            yield text
            if match["keyword"] not in WITHOUT_NEW_LINE:
                start, position = position, _end(_REST_OF_LINE, source, position)
                yield from _arguments(match["keyword"], source, start, position, literals)
                # CodeGen's grammar takes the blank lines too, and CodeGen then halves them.
                yield NEW_LINE * max((source.count("\n", position, _end(_BLANK, source, position)) + 1) // 2, 1)
        else:
            problem = "# is not Java" if text == "#" else "a string, character or comment never ends"
            raise will_not_lex(source, position, problem)


def _arguments(keyword: str, source: str, start: int, end: int, literals: Literals) -> Iterator[str]:
    if keyword == "include" and (header := _HEADER.match(source, start, end)):
        yield header[1]
        start = header.end()
    if keyword in LEXED:
        yield from _leaves(_CPP, source, start, end, literals)
        return
    if keyword == "define" and (macro := _MACRO.match(source, start, end)):
        yield from _PARAMETER.findall(macro[1])
        start = macro.end()
    # A line break with no backslash before it is inside a comment.
    body = _LINE_BREAK.sub(lambda match: f"\\{NEW_LINE}" if match[1] else " ", source[start:end]).strip(" \t\f")
    if keyword == "define" and body.startswith(("( ", "(\t")):
        # As a word of its own after the macro's name, the bracket would open a list of parameters.
        body = "(" + body[1:].lstrip(" \t")
    if body:
        yield body


def _end(pattern: re.Pattern[str], source: str, position: int) -> int:
    match = pattern.match(source, position)
    return match.end() if match else position


class Angles:
    """Tells the `>>` that closes two lists of type arguments from the one that shifts.

    It counts the `<` that are open in this statement and bracket. Lexing splits a `>>` and decoding rejoins it by the
    same count, so a comparison that is miscounted does no harm.
    """

    def __init__(self) -> None:
        self.open = 0
        self._outer: list[int] = []

    def see(self, token: str, previous: str) -> None:
        if token == "<":
            compares = previous in (")", "]", "operator") or "0" <= previous[:1] <= "9"
            self.open = min(self.open + (not compares), _DEEPEST_ANGLES)
        elif token == ">":
            self.open = max(self.open - 1, 0)
        elif token in "({":
            self._outer.append(self.open)
            self.open = 0
        else:
            self.open = self._outer.pop() if token != ";" and self._outer else 0


def _refine(leaves: Iterator[str], cpp: bool) -> list[str]:
    """Splits and joins the tokens that a parser would tell apart by their place."""
    tokens = ["", ""]
    angles = Angles()
    in_attribute = False
    for leaf in leaves:
        previous = tokens[-1]
        if leaf in _CONTEXTUAL:
            if leaf in SEEN_BY_ANGLES:
                angles.see(leaf, previous)
            if leaf[0] == ">" and 1 < len(leaf) <= angles.open:
                angles.open -= len(leaf)
                tokens += leaf
                continue
            if cpp and previous + leaf in ("()", "[]") and tokens[-2] == "operator":
                leaf = tokens.pop() + leaf
            elif in_attribute and previous == leaf == "]":
                leaf, in_attribute = tokens.pop() + leaf, False
        elif leaf == "[[":
            in_attribute = True
        elif cpp and previous in ("-", "+") and _is_signed(leaf, tokens[-2]):
            leaf = tokens.pop() + leaf
        tokens.append(leaf)
    return tokens[2:]


def _is_signed(leaf: str, before_sign: str) -> bool:
    is_number = "0" <= leaf.removeprefix(".")[:1] <= "9"
    return is_number and before_sign not in ("++", "--") and bool(_BEFORE_OPERAND.match(before_sign))
