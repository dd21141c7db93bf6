"""How much of a web page is text that a reader sees."""

import re

# Whatever is left open runs to the end, so no part of the page is scanned twice.
_HIDDEN = re.compile(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[a-z/!][^>]*+>?")


def visible_share(page: str) -> float:
    """Whitespace aside. A template or a component is code however little it says, and counts as all text."""
    if "{%" in page or "{{" in page or "<html" not in page[:2000].lower():
        return 1.0
    return _size(_HIDDEN.sub("", page)) / _size(page)


def _size(text: str) -> int:
    return len(text) - sum(map(text.count, " \t\n"))
