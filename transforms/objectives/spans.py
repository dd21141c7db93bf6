"""The kinds of middle. Each picks a start and an end inside a chunk, or None if the chunk has no such span."""

from collections.abc import Callable

from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.syntax.outline import Table

Span = tuple[int, int]
_MOST_LINES = 12


def _characters(text: Text, start: int, end: int, draws: Draws) -> Span:
    chunk = text.data[start:end].decode()
    cuts = sorted(draws.below(len(chunk) + 1) for _ in range(2))
    first, last = (text.boundary(start + len(chunk[:cut].encode()), start) for cut in cuts)
    return first, max(first, last)


def _tokens(text: Text, start: int, end: int, draws: Draws) -> Span:
    places = [start, *text.encode_with_ends(start, end)[1].tolist()]
    cuts = sorted(draws.below(len(places)) for _ in range(2))
    first, last = (next(place for place in places[cut::-1] if text.boundary(place, start) == place) for cut in cuts)
    return first, last


def _lines(text: Text, start: int, end: int, draws: Draws, count: int = 1) -> Span:
    """`count` lines with their line ends, from one that is not blank."""
    lines = text.data[start:end].splitlines(keepends=True)
    first = draws.choice([number for number, line in enumerate(lines) if not line.isspace()] or [0])
    start += sum(map(len, lines[:first]))
    return start, start + sum(map(len, lines[first : first + count]))


def _several_lines(text: Text, start: int, end: int, draws: Draws) -> Span:
    return _lines(text, start, end, draws, 2 + draws.below(_MOST_LINES - 1))


def _line_rest(text: Text, start: int, end: int, draws: Draws) -> Span:
    """From a cursor among a line's characters up to, but without, its line end."""
    first, last = _lines(text, start, end, draws)
    line = text.data[first:last].removesuffix(b"\n")
    indent = len(line) - len(line.lstrip())
    return text.boundary(first + indent + draws.below(len(line) - indent), first), first + len(line)


def _one_of(candidates: Table, start: int, end: int, draws: Draws) -> Span | None:
    """The last two columns of a row whose first and last columns lie inside the chunk."""
    inside = candidates[(candidates[:, 0] >= start) & (candidates[:, -1] <= end)]
    if not len(inside):
        return None
    first, last = inside[draws.below(len(inside)), -2:].tolist()
    return first, last


def _node(text: Text, start: int, end: int, draws: Draws) -> Span | None:
    return _one_of(text.outline.nodes, start, end, draws)


def _siblings(text: Text, start: int, end: int, draws: Draws) -> Span | None:
    return _one_of(text.outline.siblings, start, end, draws)


def _function(text: Text, start: int, end: int, draws: Draws) -> Span | None:
    """A body whose signature and doc comment are in the chunk too."""
    functions = text.outline.functions
    given = (functions[:, 5] == 0) | (functions[:, 4] >= start)
    return _one_of(functions[given & (functions[:, 2] < functions[:, 3])][:, [0, 2, 3]], start, end, draws)


SPANS: dict[str, Callable[[Text, int, int, Draws], Span | None]] = {
    "char": _characters,
    "token": _tokens,
    "line": _lines,
    "lines": _several_lines,
    "line_rest": _line_rest,
    "node": _node,
    "siblings": _siblings,
    "function": _function,
}


def choose_span(kind: str, text: Text, start: int, end: int, draws: Draws) -> tuple[str, int, int]:
    """The kind that was found, which is the one asked for where the chunk has it, and the span."""
    spans = ((name, SPANS[name](text, start, end, draws)) for name in (kind, "node", "siblings", "lines"))
    return next((name, *span) for name, span in spans if span)
