"""What is measured in a text, for the quality rules and for the columns of `--format documents`."""

import string

SIGNALS = ("lines", "longest_line", "mean_line", "long_line_share", "letter_share", "encoded_share", "literal_share")
LONG_LINE = 1000

# Outside ASCII, a character's first byte stands for it. E2, EF and F0 lead symbols, U+FFFD and emoji; the rest count
# as letters. `str.isalpha` would be slower, and would change with Python's Unicode version.
_LETTERS = {*string.ascii_letters.encode(), *range(0xC3, 0xEF)} - {0xE2}
_UNSEEN = {*string.whitespace.encode(), *range(0x80, 0xC0)}
_CLASSES = bytes(ord("a" if byte in _LETTERS else " " if byte in _UNSEEN else ".") for byte in range(256))

_BASE64 = r"[A-Za-z0-9+/]{64,}=*"
_HEX_BYTES = r"(?:(?:0x|\\x)[0-9a-fA-F]{2},?\s*){8,}|(?:[0-9a-fA-F]{2}[ ,:]\s*){16,}"
_ESCAPES = r"(?:\\u[0-9a-fA-F]{4}){8,}"
_ENCODED = f"{_BASE64}|{_HEX_BYTES}|{_ESCAPES}"

_LITERAL = r"""(?:[-+.]?\d[\w.]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|true|false|null|nil|None|True|False)"""
_JOINER = r"[ \t,:;=>+()\[\]{}&\\]"
_LITERAL_ROW = rf"{_JOINER}*(?:{_LITERAL}{_JOINER}+)*{_LITERAL}{_JOINER}*(?:(?://|#|/\*)[^\n]*)?\n(?:{_JOINER}*\n)*"
_LITERAL_ROWS = rf"\n(?:{_LITERAL_ROW}){{8,}}"


def signals(text: str) -> dict[str, float]:
    """One value for each of `SIGNALS`. Lengths are in characters."""
    # Imported here, since the recipe reads the rules' names and must load fast.
    from fimbeam.transforms.scrub.patterns import linear

    data = text.encode()
    lengths = list(map(len, text.removesuffix("\n").split("\n")))
    longest = max(lengths)
    in_long_lines = sum(length for length in lengths if length > LONG_LINE) if longest > LONG_LINE else 0
    classes = data.translate(_CLASSES)
    encoded, literal = (
        sum(match.end() - match.start() for match in linear(pattern).finditer(data))
        for pattern in (_ENCODED, _LITERAL_ROWS)
    )
    return {
        "lines": len(lengths) if text else 0,
        "longest_line": longest,
        "mean_line": sum(lengths) / len(lengths),
        "long_line_share": in_long_lines / (len(text) or 1),
        "letter_share": classes.count(b"a") / (len(data) - classes.count(b" ") or 1),
        "encoded_share": encoded / (len(data) or 1),
        "literal_share": literal / (len(data) or 1),
    }
