"""Python's rules of indentation, which its tree-sitter grammar does not enforce."""

import re

from fimbeam.transforms.filter.grammar.damage import Fault
from fimbeam.transforms.filter.grammar.parse import Parse

MAX_LEVELS = 200
_INDENT = re.compile(rb"[ \t]*")
_HEADER_END = re.compile(rb":[ \t]*+(?:#.*+)?\n(?=(?:[ \t]*+\n)*+([ \t]*+))")


def misindented(parsed: Parse) -> Fault | None:
    source, root = parsed.source, parsed.root
    for match in _HEADER_END.finditer(source):
        colon = match.start()
        line = source[source.rfind(b"\n", 0, colon) + 1 : colon]
        if len(match[1]) <= len(line) - len(line.lstrip()) or match.end(1) == len(source) or source[match.end(1)] == 35:
            token = root.descendant_for_byte_range(colon, colon + 1)
            if token and token.type == ":" and (owner := token.parent) and not owner.has_error:
                for block in owner.children:
                    if block.type == "block" and not block.child_count:
                        return Fault("indentation", colon, "no indented block follows")
    if not parsed.errors:
        for statement in root.children:
            start = statement.start_byte
            if source[start - 1 : start] in (b" ", b"\t") and not statement.is_extra:
                if not source[start - statement.start_point.column : start].strip(b" \t"):
                    return Fault("indentation", start, "an indent that no block asked for")
    return None
