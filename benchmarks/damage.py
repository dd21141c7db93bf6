"""The ways in which crawls damage source files. Each function returns the damaged bytes, or None if it cannot."""

import re

from tree_sitter import Node

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.syntax.grammars import parser_for

CLOSERS = {")", "]", "}", "end", "fi", "done", "esac", "#endif", '"', "'", "`", "string_end", "heredoc_end"}
CLOSERS |= {"@end", "block_end"}
NAMES = {"identifier", "type_identifier", "simple_identifier", "constant", "name", "word", "variable_name"}
PLACEHOLDERS = ["{{ %s }}", "{{cookiecutter.%s}}", "{{ .Values.%s }}", "<%%= %s %%>", "${%s}", "@%s@"]
BLOCKS = [("{% if use_cache %}", "{% endif %}"), ("<% if (useCache) { %>", "<% } %>"), ("{{#if cache}}", "{{/if}}")]
PAGES = [
    "<html>\n<head><title>404 Not Found</title></head>\n<body>\n<center><h1>404 Not Found</h1></center>\n"
    "<hr><center>nginx</center>\n</body>\n</html>\n",
    '<!DOCTYPE HTML PUBLIC "-//IETF//DTD HTML 2.0//EN">\n<html><head>\n<title>403 Forbidden</title>\n</head><body>\n'
    "<h1>Forbidden</h1>\n<p>You may not read this file.</p>\n</body></html>\n",
    '\n\n<!doctype html>\n<html lang="en">\n<head>\n<style>body { margin: 0; }</style>\n'
    "<script>var wait = 30; function again() { location.reload(); }</script>\n</head>\n"
    "<body><p>Too many requests</p></body>\n</html>\n",
    "<html><body><h1>503 Service Unavailable</h1>\nNo server is available.\n</body></html>\n",
    '<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>AccessDenied</Code><Message>Denied</Message></Error>',
    "<!-- served from the cache -->\n<HTML><HEAD><TITLE>Moved</TITLE></HEAD><BODY>It has moved.</BODY></HTML>\n",
    "<h1>Not Found</h1><p>The requested file is not on this server.</p>\n",
]


def cut_off(source: bytes, root: Node, draws: Draws) -> bytes | None:
    """Ends at a line end or at any byte, inside brackets, a block with a closing word, a string or a block comment."""
    for _ in range(50):
        end = draws.below(len(source))
        if draws.chance(0.5):
            end = source.rfind(b"\n", 0, end) + 1
        node = root.descendant_for_byte_range(end, end)
        while node:
            if _holds(node, end, source):
                return source[:end].decode(errors="ignore").encode()
            node = node.parent
    return None


def _holds(node: Node, end: int, source: bytes) -> bool:
    if "comment" in node.type:
        return source.startswith(b"/*", node.start_byte) and node.start_byte + 2 < end < node.end_byte - 2
    if node.is_error or node.child_count < 2:
        return False
    first, last = node.children[0], node.children[-1]
    return last.type in CLOSERS and not last.is_missing and first.end_byte <= end <= last.start_byte


def conflict(source: bytes, draws: Draws) -> bytes:
    """Two versions of a few lines anywhere in the file, in either of git's styles."""
    lines = source.rstrip(b"\n").split(b"\n")
    start = draws.below(len(lines))
    ours = lines[start : start + 1 + draws.below(8)]
    base = [b"||||||| merged common ancestors", *ours[1:]] if draws.chance(0.25) else []
    lines[start : start + len(ours)] = [b"<<<<<<< HEAD", *ours, *base, b"=======", *ours[:-1], b">>>>>>> 3f2a9c1"]
    return b"\n".join(lines) + b"\n"


def error_page(draws: Draws) -> bytes:
    return draws.choice(PAGES).encode()


def template(source: bytes, root: Node, language: str, draws: Draws) -> bytes | None:
    """One to three names in the code become placeholders, or one name's line is made conditional."""
    found = (root.descendant_for_byte_range(at, at + 1) for at in (draws.below(len(source)) for _ in range(300)))
    names = list(dict.fromkeys(node.byte_range for node in found if node and node.type in NAMES))
    if not names:
        return None
    if draws.chance(0.3):
        start = source.rfind(b"\n", 0, names[0][0]) + 1
        line, _, rest = source[start:].partition(b"\n")
        opening, closing = draws.choice(BLOCKS)
        return source[:start] + b"\n".join([opening.encode(), line, closing.encode(), rest])
    form = draws.choice([form for form in PLACEHOLDERS if form != "${%s}" or language not in ("shell", "powershell")])
    for start, end in sorted(names[: 1 + draws.below(3)], reverse=True):
        name = draws.choice(["project_name", "className", "VERSION"])
        source = source[:start] + (form % name).encode() + source[end:]
    return source


def lost_indentation(source: bytes, draws: Draws) -> bytes | None:
    """The whole file or 5 to 40 lines lose it, or each indent shrinks to one space. CPython must refuse the result."""
    lines = source.split(b"\n")
    start = draws.below(len(lines))
    kind = draws.below(3)
    part = slice(start, start + 5 + draws.below(36)) if kind == 0 else slice(None)
    lines[part] = [re.sub(rb"^[ \t]+", b" " if kind == 1 else b"", line) for line in lines[part]]
    damaged = b"\n".join(lines)
    try:
        compile(damaged, "", "exec", dont_inherit=True)
    except SyntaxError:
        return damaged
    return None


def has_error(source: bytes, language: str) -> bool:
    """The baseline. It is here so that a child process can import it: some damage makes a parser loop forever."""
    return parser_for(language).parse(source).root_node.has_error
