"""A second opinion on a file that its parser would reject. New syntax can lose a parser, but seldom a lexer."""

from functools import lru_cache
from typing import NamedTuple

_MASK = b"\0"
_QUOTES = ("'", '"', "`")


class Lexed(NamedTuple):
    code: bytes
    """The source, with its strings and comments masked."""
    keywords: list[str]
    open_quote: bool
    """The file ends in a string, or has a quote that begins none."""

    def is_text(self, start: int, end: int) -> bool:
        """Whether the whole range is in strings or comments."""
        return start >= 0 and self.code.startswith(_MASK * (end - start), start)


@lru_cache(maxsize=1)
def lex(source: bytes, language: str) -> Lexed:
    """Many times slower than parsing, so it is imported and run only for a file that is about to be rejected."""
    from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]
    from pygments.token import Comment, Error, Keyword, String  # type: ignore[import-untyped]

    code, keywords, string_end, stray_quote = bytearray(source + b"\n"), [], 0, False
    # In Latin-1, a character's offset is its byte's.
    for start, kind, token in get_lexer_by_name(language).get_tokens_unprocessed(code.decode("latin-1")):
        end = start + len(token)
        if kind in String or (kind in Comment and kind not in Comment.Preproc):
            code[start:end] = _MASK * len(token)
            string_end = end if kind in String else string_end
        elif kind in Keyword:
            keywords += token.split()
        elif kind is Error and token in _QUOTES:
            stray_quote = True
    ends_in_string = string_end > len(source) or (string_end == len(source) and chr(source[-1]) not in _QUOTES)
    return Lexed(bytes(code), keywords, stray_quote or ends_in_string)
