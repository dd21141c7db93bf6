"""Finds the licence or copyright comment at the top of a file."""

import re

_HEAD = 16_384
"""Characters examined. The longest licences that are pasted into headers, such as Apache's, fit."""
_PROLOGUE = re.compile(
    r"(?:#!.*\n)?(?>#.*coding[:=].*\n|# ?frozen_string_literal:.*\n|// ?(?:go:|\+)build .*\n"
    r"|#ifndef \w+\n#define \w+\n|<\?php[ \t]*\n|<\?xml.*\n)*+"
)
# A hash that is followed by a word or a bracket is a directive (#include, #[derive], #![no_std]), not a comment.
_COMMENT = re.compile(
    r"""\s*+(?:
        (?: /\*(?s:.*?)\*/ | <!--(?s:.*?)--> | \(\*(?s:.*?)\*\) | \{-(?!\#)(?s:.*?)-\} | --\[\[(?s:.*?)\]\] )
        | (?P<line>//(?!!) | \#(?![a-z\[!]) | --(?!\[\[) | ; | %(?![A-Za-z{]) ).*+
          (?>\n[ \t]*+(?P=line)(?![a-z\[!]).*+)*+
    )""",
    re.VERBOSE,
)
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)(?>[ \t]*+\n)*+")
_LEGAL = re.compile(
    r"copyright\W{1,9}(?:c\W|\d{4}|the |by )|©|\(c\) \d{4}|spdx-|all rights reserved|@licen[cs]e"
    r"|licen[cs]ed (?:under|to)|permission is hereby granted|redistribution and use|is free software"
    r"|general public licen[cs]e|without (?:any )?warrant"
    r"|licen[cs]e(?:\.\w+)? file|(?:mit|bsd|apache|isc|mozilla public)\b.{0,10}licen[cs]e"
)
_MOST_COMMENTS = 6


def license_header_end(text: str) -> int:
    """The offset at which the leading licence or copyright comments end, or 0."""
    return license_header(text)[1]


def license_header(text: str) -> tuple[int, int]:
    """Where those comments start and end, or 0 and 0. A shebang, a coding line and their like lie before."""
    prologue = _PROLOGUE.match(text, 0, _HEAD)
    position = prologue.end() if prologue else 0
    start = end = 0
    for _ in range(_MOST_COMMENTS):
        comment = _COMMENT.match(text, position, _HEAD)
        rest = comment and _LINE_END.match(text, comment.end())
        if not comment or not rest:
            break
        if _LEGAL.search(comment[0].lower()):
            start, end = (start if end else position), rest.end()
        elif end:
            break
        position = rest.end()
    return start, end
