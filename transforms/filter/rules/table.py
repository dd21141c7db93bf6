"""The quality rules, in the order in which they are tried. A row here gives a rule its name and its settings."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.filter.rules import markup, origin
from fimbeam.transforms.filter.rules.signals import LONG_LINE

Test = Callable[[Document, Mapping[str, float], float], str]
"""Given a document, its signals and the limit: what is wrong, or nothing."""


class Rule(NamedTuple):
    name: str
    test: Test
    limit: float | None = None
    exempt: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    """The languages that it is about, where it is not about all."""


def _sign(look: Callable[[Document], str]) -> Test:
    return lambda document, _, __: look(document)


def _most(signal: str, what: str) -> Test:
    return lambda _, signals, limit: _beyond(what, signals[signal], "above", limit) if signals[signal] > limit else ""


def _least(signal: str, what: str) -> Test:
    return lambda _, signals, limit: _beyond(what, signals[signal], "below", limit) if signals[signal] < limit else ""


def _little_text(document: Document, _: Mapping[str, float], limit: float) -> str:
    # A template or a component is code, however little it says.
    if "{%" in document.text or "{{" in document.text or "<html" not in document.text[:2000].lower():
        return ""
    share = markup.visible_share(document.text)
    return _beyond("share of visible text", share, "below", limit) if share < limit else ""


def _beyond(what: str, value: float, side: str, limit: float) -> str:
    return f"{what} is {round(value, 3):.10g}, {side} the limit of {limit:.10g}"


# Prose is often saved with one paragraph a line.
_PROSE = ("asciidoc", "html", "jupyter-notebook", "markdown", "org", "restructuredtext", "tex", "text", "typst")
_DATA = ("csv", "json", "text", "xml", "yaml")

RULES = (
    Rule("lock_file", _sign(origin.lock_file)),
    Rule("vendored", _sign(origin.vendored)),
    Rule("minified", _sign(origin.minified)),
    Rule("generated", _sign(origin.generated)),
    Rule("too_many_lines", _most("lines", "the number of lines"), 100_000),
    Rule("large_data_file", _most("lines", "the number of lines"), 512, only=_DATA),
    Rule("longest_line", _most("longest_line", "the longest line"), 100_000),
    Rule("long_lines", _most("long_line_share", f"the share in lines over {LONG_LINE} characters"), 0.2, _PROSE),
    Rule("mean_line", _most("mean_line", "the mean line"), 100, (*_PROSE, "json", "xml")),
    Rule("encoded_data", _most("encoded_share", "the share of encoded data"), 0.4),
    Rule("few_letters", _least("letter_share", "the share of letters"), 0.25, ("assembly", "webassembly")),
    Rule("data_table", _most("literal_share", "the share in rows of literals"), 0.8, _DATA),
    Rule("little_text", _little_text, 0.2, only=("html",)),
)
