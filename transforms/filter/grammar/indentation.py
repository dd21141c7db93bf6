"""Python's rules of indentation, which its tree-sitter grammar does not enforce."""

import re

from fimbeam.transforms.syntax.parse import Fault, Parse

# A colon that ends a line, then the next line's indent and, unless it is a comment, its first character.
_COLON = re.compile(rb":[ \t]*+(?:#.*+)?(?:\n|\Z)(?=(?>[ \t]*+\n)*+([ \t]*+)([^#]?))")


def misindented(parsed: Parse) -> Fault | None:
    if not parsed.grammar.indented:
        return None
    return _empty_block(parsed) or _unexpected_indent(parsed)


def _empty_block(parsed: Parse) -> Fault | None:
    """The text names the suspects, and the tree says which of them head a block."""
    source = parsed.source
    for match in _COLON.finditer(source):
        colon = match.start()
        line = source[source.rfind(b"\n", 0, colon) + 1 : colon]
        if match[2] and len(match[1]) > len(line) - len(line.lstrip()):
            continue
        token = parsed.root.descendant_for_byte_range(colon, colon + 1)
        if token and token.type == ":" and (owner := token.parent) and not owner.has_error:
            last = owner.child_by_field_name("body") or owner.child_by_field_name("consequence")
            last = last or owner.child(owner.child_count - 1)
            if last and last.type == "block" and not last.child_count:
                return Fault("indentation", colon, "no indented block follows")
    return None


def _unexpected_indent(parsed: Parse) -> Fault | None:
    """When some lines of a body lose their indent, the rest of it becomes indented top-level code."""
    if parsed.errors:
        return None
    for statement in parsed.root.children:
        if not statement.is_extra and parsed.line_start(statement.start_byte) not in (None, statement.start_byte):
            return Fault("indentation", statement.start_byte, "an indent follows no block's header")
    return None
