"""Where a Python string ends. An f-string is one token, and its fields may hold its own quotes, as since 3.12."""

import re

from fimbeam.transforms.tokenizers.lexical.markers import NEW_LINE, STRNEWLINE

QUOTES = "\"\"\"|'''|\"|'"
PREFIX = re.compile("[rbuft]|r[bft]|[bft]r", re.IGNORECASE | re.ASCII)

_PLAIN = {
    quote: re.compile(
        rf"(?>[^\\{quote[0]}]++|\\.|(?!{quote}){quote[0]})*+{quote}"
        if len(quote) == 3
        else rf"(?>[^\\{quote}\n]++|\\.)*+{quote}",
        re.DOTALL,
    )
    for quote in QUOTES.split("|")
}
_IN_TEXT = {quote: re.compile(r"\\[^{}]|\{\{|\{|" + quote + ("|\n" if len(quote) == 1 else "")) for quote in _PLAIN}
_IN_CODE = re.compile(rf"[][(){{}}:]|#[^\n{NEW_LINE}{STRNEWLINE}]*|(?:\b([A-Za-z]{{1,2}}))?({QUOTES})", re.ASCII)
_IN_FORMAT = re.compile("[{}]")
_FIELD, _BRACKET, _FORMAT = "{(:"


def is_formatted(prefix: str) -> bool:
    return bool(PREFIX.fullmatch(prefix)) and ("f" in prefix.lower() or "t" in prefix.lower())


def string_end(text: str, start: int, prefix: str, quote: str) -> int:
    """The offset after the string whose content begins at `start`, or -1 if it never ends."""
    if not is_formatted(prefix):
        match = _PLAIN[quote].match(text, start)
        return match.end() if match else -1
    inside = [quote]
    while inside:
        place = inside[-1]
        match = (_IN_FORMAT if place == _FORMAT else _IN_TEXT.get(place, _IN_CODE)).search(text, start)
        if not match or match[0] == "\n":
            return -1
        found, start = match[0], match.end()
        if place in _IN_TEXT or place == _FORMAT:
            if found == "{":
                inside.append(_FIELD)
            elif found in (place, "}"):
                inside.pop()
        elif match[2] and is_formatted(match[1] or ""):
            inside.append(match[2])
        elif match[2]:
            if (start := string_end(text, start, "", match[2])) < 0:
                return -1
        elif found in "([{":
            inside.append(_BRACKET)
        elif found in ")]}":
            inside.pop()
        elif found == ":" and place == _FIELD:
            inside[-1] = _FORMAT
    return start
