"""Blanks out a file's comments, imports and strings, so that patterns and bracket counts see only its code.

One pattern does it for each language, many times as fast as a second parse. It needs no grammar.
"""

import re
from functools import cache

from fimbeam.transforms.syntax.languages.comments import comment_marks

COMMENT, IMPORT, STRING = b" ", b"\t", b'"'
"""What every byte of each becomes. Only a string loses its line ends."""

_SCRIPTS = ("javascript", "typescript", "tsx")
_IMPORT_WORDS = (
    r"import|package|from(?= \S++ import)|using(?= [\w.]++;)|\#[ ]?include|\#import|require(?:_relative)?"
    r"|export(?= (?:type )?[{*])"
)
_IMPORT = rf"(?:{_IMPORT_WORDS}) (?![=:])(?>[^\n({{]++|\([^)]*+\)?|\{{[^}}]*+\}}?)*+"
_USE = r"(?:pub(?:\(\w++\))? )?(?:use |extern crate |mod (?=\w++;))[^;]*+;?"
_REQUIRE = r"(?:const|let|var) [\w{}, ]{1,200}= require\(.*+"

# An unclosed string runs to the end of its line or file, so no text is scanned twice.
_TRIPLE = r"{0}{0}{0}(?>[^{0}\\]++|\\(?s:.)|{0}(?!{0}{0}))*+(?:{0}{0}{0})?"
_ONE_LINE = r"{0}(?>[^{0}\\\n]++|\\(?s:.))*+{0}?"
_MANY_LINES = r"{0}(?>[^{0}\\]++|\\(?s:.))*+{0}?"
_CHARACTER = r"'(?:[^'\\\n][\x80-\xbf]{0,3}|\\.[^'\n]{0,9})'"
_REGEX = r"/(?:(?<=[(,=:\[!]/)|(?<=[(,=:&|?] /))(?>[^/\\\n]++|\\.)*+/?"
_USUAL_STRINGS = (_TRIPLE.format('"'), _TRIPLE.format("'"), _ONE_LINE.format('"'), _ONE_LINE.format("'"))
_STRINGS = {
    **dict.fromkeys(_SCRIPTS, (*_USUAL_STRINGS[2:], _MANY_LINES.format("`"), _REGEX)),
    **dict.fromkeys(("c", "c++", "julia", "scala"), (_TRIPLE.format('"'), _ONE_LINE.format('"'), _CHARACTER)),
    "go": (_ONE_LINE.format('"'), _CHARACTER, r"`[^`]*+`?"),
    "rust": (r'\#(?<=r\#)\#*+"(?s:.*?)(?:"\#++|\Z)', r'"(?<=\br")[^"]*+"?', _MANY_LINES.format('"'), _CHARACTER),
}
_OWN_IMPORTS = {"rust": _USE, "php": _USE, **dict.fromkeys(_SCRIPTS, f"{_IMPORT}|{_REQUIRE}")}


def _filling(filler: bytes, kept: bytes = b"") -> bytes:
    return bytes(byte if byte in kept else filler[0] for byte in range(256))


_AS_COMMENT, _AS_IMPORT, _AS_STRING = _filling(COMMENT, b"\n"), _filling(IMPORT, b"\n"), _filling(STRING)


def blanked(data: bytes, language: str) -> bytes:
    """As long as the text, so that an offset means the same in both."""
    pattern, openers = _lexicon(language)
    parts = pattern.split(b"\n" + data)
    parts[1::2] = [
        part.translate(_AS_COMMENT if part.startswith(openers) else _AS_IMPORT if part[0] == 10 else _AS_STRING)
        for part in parts[1::2]
    ]
    return b"".join(parts)[1:]


@cache
def _lexicon(language: str) -> tuple[re.Pattern[bytes], tuple[bytes, ...]]:
    opener, closer = comment_marks(language)
    closers = {opener: closer, "/*": "*/"} if opener in ("//", "--") else {opener: closer}
    comments = [_comment(*marks, language) for marks in closers.items()]
    imports = rf"\n[ \t]*+(?=[a-z#])(?:{_OWN_IMPORTS.get(language, _IMPORT)})"
    pattern = "|".join([imports, *comments, *_STRINGS.get(language, _USUAL_STRINGS)])
    return re.compile(f"({pattern})".encode()), tuple(mark.encode() for mark in closers)


def _comment(opener: str, closer: str, language: str) -> str:
    if closer:
        first, rest = re.escape(closer[0]), re.escape(closer[1:])
        return rf"{re.escape(opener)}(?>[^{first}]++|{first}(?!{rest}))*+(?:{first}{rest})?"
    # A shell's `$#` and a URL's fragment are no comments.
    start = r"\#(?<!\S\#)" if opener == "#" and language != "python" else re.escape(opener)
    return rf"{start}.*+(?>\n[ ]*+{start}.*+)*+"
