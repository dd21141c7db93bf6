"""What is measured in a text, for the quality rules and for the columns of `--format documents`.

The recipe imports this module for the names of the rules, so NumPy and RE2 are imported only where they are used.
"""

import string

LONG_LINE = 1000

# Outside ASCII, a character's first byte stands for it. E2, EF and F0 lead symbols, U+FFFD and emoji; the rest count
# as letters. `str.isalpha` would be slower, and would change with Python's Unicode version.
_LETTERS = {*string.ascii_letters.encode(), *range(0xC3, 0xEF)} - {0xE2}
_UNSEEN = {*string.whitespace.encode(), *range(0x80, 0xC0)}
_OTHER, _LETTER = 1, 2
_CLASSES = bytes(_LETTER if byte in _LETTERS else 0 if byte in _UNSEEN else _OTHER for byte in range(256))

# A line of slashes is a comment's border.
_BASE64 = r"[A-Za-z0-9][A-Za-z0-9+/]{59,}=*"
_HEX_BYTES = r"(?:(?:0[xX]|\\x)[0-9a-fA-F]{2},?\s*){8,}|(?:[0-9a-fA-F]{2}[ :]\s*){16,}"
_ESCAPES = r"(?:\\u[0-9a-fA-F]{4}){8,}"
_ENCODED = f"{_BASE64}|{_HEX_BYTES}|{_ESCAPES}"

_LITERAL = r"""(?:[-+.]?\d[\w.]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|true|false|null|nil|None|True|False)"""
_JOINER = r"[ \t,:;=>+()\[\]{}&\\]"
_ROW = rf"{_JOINER}*(?:{_LITERAL}{_JOINER}+)*{_LITERAL}{_JOINER}*(?:(?://|#|/\*).*)?\n(?:{_JOINER}*\n)*"
_TABLE = rf"\n(?:{_ROW}){{8,}}"


def lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def longest_line(text: str) -> int:
    return max(map(len, text.split("\n")))


def mean_line(text: str) -> float:
    count = lines(text)
    return (len(text) - count + (not text.endswith("\n"))) / count if count else 0.0


def long_line_share(text: str) -> float:
    """The share of the characters that are in lines longer than `LONG_LINE`."""
    total = start = 0
    # Leaps to the last line end within reach, so that short lines cost next to nothing.
    while len(text) - start > LONG_LINE:
        end = text.rfind("\n", start, start + LONG_LINE + 1)
        if end < 0:
            end = text.find("\n", start) % (len(text) + 1)
            total += end - start
        start = end + 1
    return total / (len(text) or 1)


def letter_share(text: str) -> float:
    """Letters among the characters that are not whitespace, so that indentation does not count against a file."""
    import numpy as np

    classes = np.frombuffer(text.encode().translate(_CLASSES), np.uint8)
    return int(np.count_nonzero(classes == _LETTER)) / (int(np.count_nonzero(classes)) or 1)


def encoded_share(text: str) -> float:
    """The share of the bytes that are in runs of base64, hex bytes or Unicode escapes."""
    return _covered(_ENCODED, text)


def literal_share(text: str) -> float:
    """The share of the bytes that are in eight or more lines on end of nothing but numbers and strings."""
    return _covered(_TABLE, text)


def _covered(pattern: str, text: str) -> float:
    from fimbeam.transforms.core.patterns import linear

    data = text.encode()
    return sum(match.end() - match.start() for match in linear(pattern).finditer(data)) / (len(data) or 1)


_MEASURES = (lines, longest_line, mean_line, long_line_share, letter_share, encoded_share, literal_share)
SIGNALS = tuple(measure.__name__ for measure in _MEASURES)


def signals(text: str) -> dict[str, float]:
    """One value for each of `SIGNALS`."""
    return {measure.__name__: float(measure(text)) for measure in _MEASURES}
