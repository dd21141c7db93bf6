"""Recognises the notes that code generators leave, without taking every mention of generating for one."""

import re

from fimbeam.transforms.syntax.license import license_header_end

_HEAD = 1500
"""Characters examined after the licence."""
_COMMENT = re.compile(r"[ \t]*+(?://|/\*|\*|#(?![a-z])|--|;|%|<!--|\(\*|\.\.|\"\"\"|dnl\b|rem\b|This |$)")
# Past an assignment or the start of a long string, such a note is what a generator writes.
_CODE = re.compile(r"""[\w\])] ?[:+]?= |<<[-~]?['"]?[A-Z]|[(,] ?(?:`|\"\"\"|''')|\w (?:f?\"\"\"|''')""")
_BY_MACHINE = r"(?:auto[- ]?|(?:automatically|mechanically|programmatically) |machine[- ])"
_CLEAR_NOTE = re.compile(
    r"^\W*(?:@generated\b|<auto-?generated)"
    r"|(?<![a-z] )(?:(?:the )?contents of )?this (?:\w+ ){0,2}?(?:file|code|module|header|class|source|script)"
    rf" (?:is|was|has been|are|were) {_BY_MACHINE}?generated"
    rf"|this is an? {_BY_MACHINE}?generated (?:\w+ )?file"
    r"|(?:generated\b|created by).*\b(?:do not|don't|never) (?:\w+ )?(?:edit|modify)"
    r"|(?:do not|don't) (?:edit|modify|change)\b.*generated"
)
# Ordinary comments say such things too, so it counts only above all code, and at the start of a sentence.
_TITLE = re.compile(
    rf"\W*+(?:(?:file|code|source) )?(?:{_BY_MACHINE}generated\W*$|{_BY_MACHINE}?generated\W+"
    r"(?:by|from|with|using|automatically|file)\b)"
)


def generator_note(text: str) -> int:
    """The number of the line which says that a tool wrote the file, or 0."""
    start = text[: 4 * _HEAD].lower()
    if "generated" not in start and "do not edit" not in start:
        return 0
    is_above_code, previous = True, ""
    for number, line in enumerate(text[: license_header_end(text) + _HEAD].split("\n"), 1):
        words = line[:300].lower()
        if not _COMMENT.match(line):
            if _CODE.search(line):
                break
            is_above_code = is_above_code and line.startswith(("#if", "#define", "#pragma", "<?", "package "))
        elif "generated" in words or "do not edit" in words:
            continues_sentence = previous[-1:].isalnum() and line.lstrip(" \t/*#!;%-")[:1].islower()
            is_title = is_above_code and not continues_sentence and _TITLE.match(words)
            if is_title or _CLEAR_NOTE.search(words):
                return number
        previous = "" if line.startswith("#!") or "coding" in words else line
    return 0
