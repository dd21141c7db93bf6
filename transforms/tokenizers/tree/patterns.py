"""A grammar's regular expressions as rules, so that a leaf is checked piece by piece and without backtracking."""

import re
from functools import cache

import regex  # type: ignore[import-untyped]

from fimbeam.transforms.tokenizers.tree.rules import Chars, Choice, Repeat, Rule, Seq, optional

_MOST_COPIES = 1000
_PIECE = re.compile(
    r"""(?P<open>\((?:\?(?:(?P<flags>[a-z]*):|P?<\w+>))?)
      | (?P<count>(?:[*+?]|\{(?P<least>\d+)(?P<comma>,(?P<most>\d*))?\})\??)
      | \[\^?(?:\\.|\[:\^?\w+:\]|(?:&&|--)\[(?:\\.|[^\]\\])*\]|[^\]\\])*\]
      | \\(?:[pPuUx]\{[^}]*\}|[pP].|u\w{4}|U\w{8}|x\w{2}|.)
      | .""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:[uUx]\{(\w+)\}|.)", re.DOTALL)


def literal(text: str) -> Rule:
    return Seq(tuple(_chars(regex.escape(character), False) for character in text))


def pattern(source: str, ignore_case: bool = False) -> Rule:
    """Raises `ValueError` for what tree-sitter does not take either, such as look-ahead."""
    groups: list[tuple[list[list[Rule]], bool]] = []
    options: list[list[Rule]] = [[]]
    try:
        for piece in _PIECE.finditer(source):
            if piece["open"]:
                groups.append((options, ignore_case))
                options, ignore_case = [[]], ignore_case or "i" in (piece["flags"] or "")
            elif piece[0] == ")":
                group = _either(options)
                options, ignore_case = groups.pop()
                options[-1].append(group)
            elif piece[0] == "|":
                options.append([])
            elif piece["count"]:
                options[-1].append(_counted(options[-1].pop(), piece))
            elif piece[0] in ("^", "$", r"\b", r"\B"):
                raise regex.error("an assertion")
            else:
                options[-1].append(_chars(piece[0], ignore_case))
        if groups:
            raise regex.error("an open group")
    except (IndexError, regex.error):
        raise ValueError(f"cannot read the pattern /{source}/") from None
    return _either(options)


def _either(options: list[list[Rule]]) -> Rule:
    return Choice(tuple(Seq(tuple(parts)) for parts in options))


def _counted(rule: Rule, count: re.Match[str]) -> Rule:
    if not count["least"]:
        return {"*": optional(Repeat(rule)), "+": Repeat(rule), "?": optional(rule)}[count[0][0]]
    least = int(count["least"])
    most = int(count["most"] or least)
    if not least <= most <= _MOST_COPIES:
        raise regex.error("a count out of range")
    endless = (optional(Repeat(rule)),) if count["comma"] and not count["most"] else ()
    return Seq((rule,) * least + (optional(rule),) * (most - least) + endless)


@cache
def _chars(source: str, ignore_case: bool) -> Chars:
    source = _ESCAPE.sub(lambda escape: rf"\U{escape[1]:0>8}" if escape[1] else escape[0], source)
    sets = regex.VERSION1 if re.search(r"(&&|--)\[", source) else regex.VERSION0
    return Chars(regex.compile(source, sets | (regex.IGNORECASE if ignore_case else 0)))
