"""Signs that a file was cut off."""

import re

from fimbeam.transforms.filter.grammar.branches import unclosed_in_first_branches
from fimbeam.transforms.filter.grammar.lexing import lex
from fimbeam.transforms.syntax.grammars import GRAMMARS, words
from fimbeam.transforms.syntax.parse import Fault, Parse, better_parse

_HEREDOC = re.compile(rb"""<<-?\s*+["'\\]?(\w++)""")
_MACRO = re.compile(rb"_*+[A-Z0-9]++_[A-Z0-9_]++")


def cut_off(parsed: Parse) -> Fault | None:
    source = parsed.source
    if parsed.grammar.block_comments and (start := _open_comment(parsed)) is not None:
        return Fault("cut_off", start, "a comment is never closed")
    if parsed.language == "shell" and (start := _open_heredoc(parsed)) is not None:
        return Fault("cut_off", start, "a here-document is never closed")
    if not parsed.errors:
        return None
    end = len(source.rstrip())
    ends_in_error = parsed.errors[-1][1] >= end
    if parsed.grammar.preprocessed:
        unclosed = unclosed_in_first_branches(source) if parsed.unclosed > 0 or ends_in_error else 0
    else:
        is_open = parsed.unclosed > 0 and not _looks_whole(parsed, end) and not is_closed(source, parsed.language)
        unclosed = parsed.unclosed if is_open else 0
    if unclosed:
        return Fault("cut_off", end, f"brackets, blocks or quotes still open at the end: {unclosed}")
    if ends_in_error and _stops_in_mid_line(parsed, end):
        return Fault("cut_off", end, "the last line is unfinished")
    return None


def is_closed(source: bytes, language: str) -> bool:
    """Whether a lexer, with no help from the parser, finds every bracket, block and quote closed."""
    grammar = GRAMMARS[language]
    if grammar.preprocessed:
        return not unclosed_in_first_branches(source)
    lexed, openers, closers = lex(source, language), words(grammar.openers), words(grammar.closers)
    blocks = sum((keyword in openers) - (keyword in closers) for keyword in lexed.keywords)
    round_, square, curly = _open_brackets(lexed.code)
    # The patterns of a shell's `case` have only a `)`.
    return max(blocks, round_, square) <= 0 and curly == 0 and not lexed.open_quote


def _open_brackets(text: bytes) -> list[int]:
    return [text.count(pair[:1]) - text.count(pair[1:]) for pair in (b"()", b"[]", b"{}")]


def _stops_in_mid_line(parsed: Parse, end: int) -> bool:
    """Many whole files lack a line end, and an error that reaches their last line may have begun long before."""
    source = parsed.source
    if not end or source.endswith((b"\n", b")", b"]", b"}", b">", b";")):
        return False
    token = parsed.root.descendant_for_byte_range(end - 1, end)
    if token is None or "comment" in token.type:
        return False
    line = source[source.rfind(b"\n", 0, end) + 1 : end]
    if line.split()[0].decode() in words(parsed.grammar.closers):
        return False
    if parsed.grammar.preprocessed and _MACRO.fullmatch(line):
        return False
    return better_parse(line.lstrip(), parsed.language, 1) is None


def _open_comment(parsed: Parse) -> int | None:
    start = parsed.source.find(b"/*", max(parsed.source.rfind(b"*/"), 0))
    token = parsed.root.descendant_for_byte_range(start, start + 1) if start >= 0 else None
    if token is None or (token.start_byte < start and not token.is_error):
        return None
    holder = parsed.root.descendant_for_byte_range(start, start + 2)
    if holder and "comment" in holder.type and holder.start_byte < start:
        return None  # Rust's `///*` is a line comment, with nodes inside it.
    if "comment" not in token.type and not parsed.is_code(start, start + 1):
        return None
    return None if lex(parsed.source, parsed.language).is_text(start - 1, start + 1) else start


def _open_heredoc(parsed: Parse) -> int | None:
    """The grammar lets the end of the file close one."""
    source = parsed.source
    node = parsed.root.descendant_for_byte_range(len(source) - 1, len(source)) if b"<<" in source else None
    while node and node.type != "heredoc_redirect":
        node = node.parent
    opening = _HEREDOC.match(source, node.start_byte) if node else None
    if opening is None or re.search(rb"\n[ \t]*+%s\b" % opening[1], source[opening.end() :]):
        return None
    return opening.start()


def _looks_whole(parsed: Parse, end: int) -> bool:
    """For what misleads the lexer too: the file ends at the left margin, and something else explains the errors."""
    source = parsed.source
    start = source.rfind(b"\n", 0, end) + 1
    last_line = source[start:]
    if last_line.rstrip() == b"}" and max(_open_brackets(source)) <= 0:
        return True
    if parsed.first_recovery >= start or last_line[:1].isspace() or not last_line.endswith((b"\n", b"}", b";")):
        return False
    opens = not words(f"{parsed.grammar.openers} then else").isdisjoint(last_line.decode().split())
    lexed = lex(source, parsed.language)
    in_long_string = lexed.code.count(b"[[") > lexed.code.count(b"]]")  # Lua's, which the lexer knows only when closed.
    return not (opens or lexed.open_quote or in_long_string)
