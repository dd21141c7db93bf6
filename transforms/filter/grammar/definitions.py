"""Finds a file's functions, and the lines between its definitions, by opening only the nodes that may hold them."""

import re
from bisect import bisect_left

from tree_sitter import Node

from fimbeam.transforms.filter.grammar.languages import words
from fimbeam.transforms.filter.grammar.parse import Parse

BREAK_SPACING = 256
"""Among small statements, such as a header's thousands of constants, one break in this many bytes is enough."""
MAX_DEPTH = 64

Span = tuple[int, int]
Function = tuple[int, int, int, int, int, int]

# These node kinds mean the same in every grammar that has them.
_ATTRIBUTES = {"attribute_item", "decorator"}
_WRAPPERS = {
    "decorated_definition", "template_declaration", "export_statement", "lexical_declaration", "variable_declaration",
    "variable_declarator", "expression_statement", "assignment_expression", "assignment_statement", "expression_list",
    "pair", "field_definition", "public_field_definition", "global_statement", "friend_declaration",
}  # fmt: skip
_BODIES = {"function_body", "block", "arrow_expression_clause"}


def definitions(parsed: Parse) -> tuple[list[int], list[Function]]:
    source, grammar = parsed.source, parsed.grammar
    function_kinds, containers = words(grammar.functions), words(grammar.containers)
    marks = [match.start() for match in re.finditer(grammar.nested, source)] if grammar.nested else []
    marks.append(len(source))
    breaks, functions = [], []
    # A node to open, its depth, whether a file may be cut in it, and the doc comment of a function that it wraps.
    pending: list[tuple[Node, int, bool, Span | None]] = [(parsed.root, 0, not parsed.root.is_error, None)]
    while pending:
        parent, depth, cuttable, inherited = pending.pop()
        children = parent.named_children
        next_break = parent.start_byte + BREAK_SPACING
        mark = marks[bisect_left(marks, parent.start_byte)]
        for index, node in enumerate(children):
            kind, end = node.type, node.end_byte
            opens = kind in containers
            if mark < end:
                opens = opens or marks[bisect_left(marks, node.start_byte)] < end
                mark = marks[bisect_left(marks, end)]
            is_function = kind in function_kinds
            if not (is_function or opens or (cuttable and end > next_break)) or node.is_extra:
                continue
            start, doc = _lead(source, parent, children, index)
            doc = doc or inherited
            if (
                cuttable
                and (index or not depth)
                and parent.type not in _WRAPPERS
                and (line := _line_start(source, start))
            ):
                if not index or children[index - 1].type not in _ATTRIBUTES or start < node.start_byte:
                    breaks.append(line)
                    next_break = end + BREAK_SPACING
            if is_function and (function := _function(parsed, parent, node, doc)):
                functions.append(function)
            if opens and depth < MAX_DEPTH:
                inner = cuttable and kind in containers and not is_function
                pending.append((node, depth + 1, inner, doc if kind in _WRAPPERS else None))
    return breaks, functions


def _lead(source: bytes, parent: Node, children: list[Node], index: int) -> tuple[int, Span | None]:
    """Where a definition starts with its comments and attributes, and the comments' range."""
    start = children[index].start_byte
    first = last = 0
    node: Node | None
    while True:
        index -= 1
        if index >= 0:
            node = children[index]
        elif parent.start_byte == children[0].start_byte and source[max(start - 200, 0) : start].count(b"#"):
            # Python and Ruby leave the comments before a body's first statement outside the body.
            node = (parent if index == -1 else node).prev_sibling
        else:
            break
        if not node or not (node.is_extra or node.type in _ATTRIBUTES) or node.is_error:
            break
        if source.count(b"\n", node.end_byte - 1, start) > 1 or _line_start(source, node.start_byte) is None:
            break
        start = node.start_byte
        if node.is_extra:
            first, last = start, last or node.end_byte
    return start, (first, last) if last else None


def _line_start(source: bytes, offset: int) -> int | None:
    """The start of the line, if only indentation stands before `offset`."""
    start = len(source[max(offset - 200, 0) : offset].rstrip(b" \t")) + max(offset - 200, 0)
    return start if start == 0 or source[start - 1] == 10 else None


def _function(parsed: Parse, parent: Node, node: Node, doc: Span | None) -> Function | None:
    body = node.child_by_field_name("body") or node.child(node.child_count - 1)
    if body.type not in _BODIES and not node.child_by_field_name("body"):
        return None
    if parsed.language == "kotlin" and body.child_count == 1:
        body = body.child(0)
    parts = body.children
    if len(parts) >= 2 and parts[0].type == "{" and parts[-1].type == "}":
        parts = parts[1:-1]
    elif parts and parts[0].type in ("=", "=>"):
        parts = parts[1:]
    elif parsed.language == "python" and parts and _is_docstring(parts[0]):
        doc, parts = parts[0].byte_range, parts[1:]
    else:
        parts = [body]
    if not parts or parts[0].start_byte == parts[-1].end_byte:
        return None
    start, end = (parent if parent.type in ("decorated_definition", "template_declaration") else node).byte_range
    if parsed.errors and not parsed.is_sound((min(start, doc[0]) if doc else start, end)):
        return None
    return start, end, parts[0].start_byte, parts[-1].end_byte, *(doc or (0, 0))


def _is_docstring(statement: Node) -> bool:
    return (
        statement.type == "expression_statement"
        and statement.child_count == 1
        and statement.child(0).type in ("string", "concatenated_string")
    )
