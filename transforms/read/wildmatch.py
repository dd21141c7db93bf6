"""Git's path patterns as RE2 patterns. `pathspec` would let a folder's pattern match the files below it."""

import re

from fimbeam.transforms.core.patterns import linear

_TOKEN = re.compile(
    rb"(?s)(?P<folders>(?<![^/])\*\*+/)|(?P<rest>(?<![^/])\*\*+\Z)|(?P<star>\*+)|(?P<one>\?)"
    rb"|\[(?P<negated>[!^]?+)(?P<members>\]?+(?>\[:[a-z]+:\]|\\.|[^\]\\])*+)\]|(?P<broken>\[|\\\Z)|\\?(?P<byte>.)"
)
_WILDCARDS = {"folders": "(?:[^/]*/)*", "rest": "(?s:.*)", "star": "[^/]*", "one": "[^/]"}
_MEMBER = re.compile(rb"(?s)(\[:[a-z]+:\])|\\?(.)(?:-\\?(.))?")
_CLASS = re.compile(rb"\[:(?:alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):\]")
_NOTHING = r"[^\x00-\xff]"


def translate(pattern: bytes) -> str:
    """It matches a file's whole path from the pattern's folder. One without a slash matches a name at any depth."""
    anchored = pattern.removeprefix(b"/") if b"/" in pattern else b"**/" + pattern
    return rf"\A{''.join(map(_piece, _TOKEN.finditer(anchored)))}\z"


def _piece(token: re.Match[bytes]) -> str:
    if token.lastgroup in _WILDCARDS:
        return _WILDCARDS[token.lastgroup]
    if token["broken"]:
        return _NOTHING
    return _one_of(set(token["byte"])) if token["byte"] else _bracket(token["members"], bool(token["negated"]))


def _bracket(members: bytes, is_negated: bool) -> str:
    chosen: set[int] = set()
    for name, low, high in _MEMBER.findall(members):
        if not name:
            chosen |= {low[0], *range(low[0], (high or low)[0] + 1)}
        elif _CLASS.fullmatch(name):
            chosen |= set(b"".join(linear(f"[{name.decode()}]").findall(bytes(range(128)))))
        else:
            return _NOTHING
    return _one_of((set(range(256)) - chosen if is_negated else chosen) - set(b"/"))


def _one_of(values: set[int]) -> str:
    return "[{}]".format("".join(rf"\x{value:02x}" for value in sorted(values))) if values else _NOTHING
