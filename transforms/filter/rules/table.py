"""The quality rules, in the order in which they are tried. A row here gives a rule its name and its settings."""

from collections.abc import Callable
from typing import NamedTuple

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.dataset import signals
from fimbeam.transforms.filter.rules import checkout, markup, origin, repetition

SHORT = 300
"""In a text of no more characters than this, one line decides every mean and share, so nothing is measured."""


class Sign(NamedTuple):
    """A rule that looks for something."""

    name: str
    look: Callable[[Document], str]
    """Says what it saw, or nothing."""
    exempt: tuple[str, ...] = ()


class Limit(NamedTuple):
    """A rule that measures the text."""

    name: str
    measure: Callable[[str], float]
    limit: float
    is_minimum: bool = False
    exempt: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    """The languages that it is about, where it is not about all."""


# These are often saved with one paragraph a line.
_MARKUP = ("asciidoc", "html", "jupyter-notebook", "markdown", "org", "restructuredtext", "tex", "text", "typst")
_DATA = ("csv", "json", "text", "xml", "yaml")

SIGN_RULES = (
    Sign("lock_file", origin.lock_file),
    Sign("vendored", origin.vendored),
    Sign("minified", origin.minified),
    Sign("generated", origin.generated),
    Sign("lfs_pointer", checkout.lfs_pointer),
    Sign("link_as_text", checkout.link_as_text),
    Sign("merge_conflict", checkout.merge_conflict),
)
LIMIT_RULES = (
    Limit("too_many_lines", signals.lines, 100_000),
    Limit("large_data_file", signals.lines, 512, only=_DATA),
    Limit("longest_line", signals.longest_line, 100_000),
    Limit("long_lines", signals.long_line_share, 0.3, exempt=_MARKUP),
    Limit("mean_line", signals.mean_line, 120, exempt=(*_MARKUP, "json", "xml")),
    Limit("encoded_data", signals.encoded_share, 0.5),
    Limit("few_letters", signals.letter_share, 0.25, is_minimum=True, exempt=("assembly", "webassembly")),
    Limit("data_table", signals.literal_share, 0.8, exempt=_DATA),
    Limit("little_text", markup.visible_share, 0.2, is_minimum=True, only=("html",)),
)
RULES: tuple[Sign | Limit, ...] = (*SIGN_RULES, *LIMIT_RULES, Sign("repetitive", repetition.repetitive))
PROSE_RULES = tuple(rule for rule in RULES if rule.name in ("lfs_pointer", "encoded_data", "repetitive"))
"""The others are about code."""
