"""Finds a file's functions, and the lines between its definitions, by opening only the nodes that may hold them."""

import re
from bisect import bisect_left, bisect_right
from functools import cache
from operator import attrgetter

from tree_sitter import Node

from fimbeam.transforms.syntax.grammars import words
from fimbeam.transforms.syntax.parse import Parse, Span

BREAK_SPACING = 1024
"""Among small statements, such as a header's thousands of constants, one break in this many bytes is enough."""

Function = tuple[int, int, int, int, int, int]

# These node kinds mean the same in every grammar that has them.
_HEADS = words("decorated_definition template_declaration")
_WRAPPERS = _HEADS | words(
    "export_statement lexical_declaration variable_declaration variable_declarator expression_statement pair "
    "assignment_expression assignment_statement expression_list field_definition public_field_definition "
    "global_statement friend_declaration implementation_definition"
)
_BODIES = words("function_body block arrow_expression_clause compound_statement do_block")
_BARE_BODIES = words("block body_statement statement_list")
_LAST_BLANK_LINE = re.compile(rb"(?s:.*)\n[ \t]*+\n")
_NAME = re.compile(rb"[\w.]++")
_EMPTY = (0, 0)
_END = attrgetter("end_byte")


def definitions(parsed: Parse) -> tuple[set[int], list[Function]]:
    source, grammar = parsed.source, parsed.grammar
    function_kinds, containers = words(grammar.functions), words(grammar.containers)
    attributes, lists, defines_by_calls = words(grammar.attributes), words(grammar.lists), grammar.defines_by_calls
    marks = sorted([match.start() for pattern in grammar.nested for match in re.finditer(pattern, source)])
    marks.append(len(source) + 1)  # A node may end after the line end that the parser was given.
    breaks, functions = set(), []
    # A node to open, whether a file may be cut in it, and the doc comment of the function that it may wrap.
    pending: list[tuple[Node, bool, Span | None]] = [(parsed.root, not parsed.root.is_error, None)]
    while pending:
        parent, cuttable, outer_doc = pending.pop()
        children = parent.named_children
        parent_kind, opening, is_root = parent.type, parent.start_byte, parent is parsed.root
        wraps = parent_kind in _WRAPPERS
        has_breaks = cuttable and (is_root or parent_kind in lists or _lists_definitions(parent_kind))
        next_break = opening + BREAK_SPACING if has_breaks else len(source)
        mark = marks[bisect_left(marks, opening)]
        lead = 0  # The first of the comments and attributes that stand directly before a node.
        for index, node in enumerate(children):
            kind = node.type
            if node.is_extra or kind in attributes:
                continue
            if defines_by_calls and kind == "call":
                kind = name[0].decode() if (name := _NAME.match(source, node.start_byte)) else kind
            first, lead = lead, index + 1
            end = node.end_byte
            is_function, opens = kind in function_kinds, kind in containers
            if not (is_function or opens or end > mark or end > next_break):
                continue
            start, doc = node.start_byte, outer_doc
            if not wraps:
                if first < index:
                    start, doc = _lead(parsed, children, first, index)
                elif start == opening and parent_kind in _BARE_BODIES:
                    start, doc = _lead_outside(parsed, parent)
                if has_breaks and (first or is_root) and (line := parsed.line_start(start)):
                    breaks.add(line)
                    next_break = end + BREAK_SPACING
            inside = node.start_byte
            if is_function and (function := _function(parsed, parent, node, doc)):
                functions.append(function)
                inside = function[2]
            if end > mark:
                opens = opens or marks[bisect_left(marks, inside)] < end
                mark = marks[bisect_left(marks, end)]
            if opens:
                pending.append((node, cuttable and kind in containers, doc if kind in _WRAPPERS else None))
    return breaks, functions


@cache
def _lists_definitions(kind: str) -> bool:
    """A class's body does, and the class itself does not: a cut before its body would part that from its name."""
    return re.search("body|list|block|compound|preproc|file_scoped", kind) is not None


def _lead(parsed: Parse, nodes: list[Node], first: int, index: int) -> tuple[int, Span | None]:
    """Where a definition starts, with the comments and attributes after the last blank line, and those comments."""
    if blank := _LAST_BLANK_LINE.match(parsed.source, nodes[first].start_byte, nodes[index].start_byte):
        first = bisect_right(nodes, blank.end(), first, index, key=_END)
    elif parsed.line_start(nodes[first].start_byte) is None:
        first += 1  # It ends the line before.
    start, last = nodes[first].start_byte, index - 1
    while first <= last and not _is_doc(parsed, nodes[last]):
        last -= 1
    while first <= last and not _is_doc(parsed, nodes[first]):
        first += 1
    return start, (nodes[first].start_byte, nodes[last].end_byte) if first <= last else None


def _is_doc(parsed: Parse, node: Node) -> bool:
    return node.is_extra or parsed.source.startswith(parsed.grammar.docs, node.start_byte)


def _lead_outside(parsed: Parse, body: Node) -> tuple[int, Span | None]:
    """Python and Ruby leave the comments before a body's first statement outside the body."""
    nodes = [body]
    if parsed.source.find(b"#", max(body.start_byte - 256, 0), body.start_byte) >= 0 and (owner := body.parent):
        nodes = owner.named_children
    first = index = nodes.index(body)
    while first and nodes[first - 1].is_extra:
        first -= 1
    return _lead(parsed, nodes, first, index) if first < index else (body.start_byte, None)


def _function(parsed: Parse, parent: Node, node: Node, doc: Span | None) -> Function | None:
    """Nothing if it has an error or no body to fill."""
    fill, docstring = _fill(parsed, node)
    doc = docstring or doc
    start, end = (parent if parent.type in _HEADS else node).byte_range
    if fill[0] >= fill[1] or (parsed.errors and not parsed.is_sound((min(start, doc[0]) if doc else start, end))):
        return None
    return start, end, *fill, *(doc or (0, 0))


def _fill(parsed: Parse, function: Node) -> tuple[Span, Span | None]:
    """The body, without its braces, arrow or docstring; and that docstring."""
    body = function.child_by_field_name("body")
    if body is None:
        body = function.child(function.child_count - 1)
        if body.type not in _BODIES:
            return _bare_fill(function) if body.type in ("end", "}") else _EMPTY, None
        if body.child_count == 1:
            body = body.child(0)
    count, docstring = body.child_count, None
    if not count:
        return body.byte_range, None
    first = body.child(0)
    opener = first.type
    if parsed.grammar.indented and _is_docstring(first):
        docstring, last = first.byte_range, count - 1
    elif opener in ("{", "do") and body.type != "object":
        last = count - 2
    elif opener in ("=", "=>"):
        last = count - 1
    else:
        return body.byte_range, None
    return (body.child(1).start_byte, body.child(last).end_byte) if last > 0 else _EMPTY, docstring


def _bare_fill(function: Node) -> Span:
    """In Julia and PowerShell, the closing word or brace belongs to the function itself."""
    children = function.children
    for index, child in enumerate(children[:-1]):
        if child.type == "script_block":
            return child.byte_range
        if child.type == "signature":
            return children[index + 1].start_byte, children[-2].end_byte
    return _EMPTY


def _is_docstring(statement: Node) -> bool:
    return (
        statement.type == "expression_statement"
        and statement.child_count == 1
        and statement.child(0).type in ("string", "concatenated_string")
    )
