"""Counts the brackets of a language with a preprocessor, where each branch of an `#if` may open the same one."""

import re
from dataclasses import dataclass

_TOKEN = re.compile(
    rb"""
    \( | \) | \{ | \}
    | @(?<=\n@)(?: interface | implementation | protocol(?=\ \w++\s*+[^;,]) ) | @end\b
    | //.* | /\*(?s:.*?)(?:\*/|\Z)
    | "(?>[^"\\\n]++|\\(?s:.))*+"? | '(?:[^'\\\n]|\\.[0-9a-fA-F]{0,8}+)'
    | \#[ \t]*+(?: if(?:\ (?:0|false)\b)? | el | endif | define(?>[^\\\n/]++|\\(?s:.)|/\*(?s:.*?)(?:\*/|\Z)|/)*+ )
    """,
    re.VERBOSE,
)


@dataclass
class _Conditional:
    before_dead_branch: int | None
    """The depth at an `#if 0`, whose text may be anything."""
    after_first_branch: int | None = None


def unclosed_in_first_branches(source: bytes) -> int:
    """Brackets and `#if`s left open, outside macro definitions, when each `#if` takes its first live branch."""
    depth = 0
    conditionals: list[_Conditional] = []
    for token in _TOKEN.findall(source):
        if token in (b"(", b"{", b"@interface", b"@implementation", b"@protocol"):
            depth += 1
        elif token in (b")", b"}", b"@end"):
            depth -= 1
        elif token.startswith(b"#"):
            directive = token[1:].lstrip()
            if directive.startswith(b"if"):
                conditionals.append(_Conditional(None if directive == b"if" else depth))
            elif directive in (b"el", b"endif") and conditionals:
                depth = _end_branch(conditionals[-1], depth)
                if directive == b"endif":
                    conditionals.pop()
    return max(depth, 0) + len(conditionals)


def _end_branch(conditional: _Conditional, depth: int) -> int:
    """The depth that holds after the branch."""
    if conditional.before_dead_branch is not None:
        depth, conditional.before_dead_branch = conditional.before_dead_branch, None
        return depth
    if conditional.after_first_branch is None:
        conditional.after_first_branch = depth
    return conditional.after_first_branch
