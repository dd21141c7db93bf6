"""What all editors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.syntax.languages import comment
from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS

Part = int | str
"""A control id, or text that is encoded on its own."""
_REMEMBERED_TEXTS = 8192


class Window(NamedTuple):
    """What the prompt shows of the file."""

    prefix: str
    suffix: str


class Editor(ABC):
    """`room` is the most tokens that a prompt may have. Where it is scarce, an editor's own limits are lowered."""

    usual_room: ClassVar[int]
    """What it needs to keep all of its limits."""
    spaces_suffix: ClassVar[bool] = False
    """Whether the suffix too gets SentencePiece's leading space."""
    cuts_sentinels: ClassVar[bool] = False

    def __init__(self, tokenizer: Tokenizer) -> None:
        """Raises `RequestError` if it cannot prompt this model."""
        self.tokenizer = tokenizer
        self.layout = tokenizer.preset.layout
        self.start = [tokenizer.roles["start"]] if "start" in tokenizer.roles else []
        # The same snippets and lines come up for many holes.
        self.encode = lru_cache(_REMEMBERED_TEXTS)(self._encode)

    def asked(self, hole: Hole, lines: Lines) -> Hole | None:
        """The hole as this editor would ask for it, or None if it would not ask."""
        return hole

    @abstractmethod
    def window(self, before: str, after: str, room: int) -> Window: ...

    @abstractmethod
    def chosen(self, snippets: Iterable[Snippet], document: Document, window: Window, room: int) -> list[Snippet]:
        """Those of the snippets that it has room for. They come best first, and stay so."""

    def sent(self, snippets: list[Snippet]) -> list[Snippet]:
        """The chosen ones as they stand in its request."""
        return snippets

    @abstractmethod
    def prompt(self, snippets: Sequence[Snippet], document: Document, window: Window, room: int) -> Ids: ...

    def filled(self, prefix: Ids, suffix: Ids) -> Iterator[Ids | list[int]]:
        """The layout's sentinels, with the two between them."""
        for role, names in LAYOUTS[self.layout].items():
            yield [self.tokenizer.role(role)]
            yield from (prefix if name == "prefix" else suffix for name in names if name != "middle")

    def framed(self, head: Iterable[Part], prefix: str, suffix: str) -> Ids:
        """A prompt that reaches the model as one text. Only the prefix gets SentencePiece's leading space."""
        parts = ([part] if isinstance(part, int) else self.encode(part, True) for part in head)
        return join(self.start, *parts, *self.filled(self.prefix_ids(prefix), self._encode(suffix, True)))

    def prefix_ids(self, prefix: str) -> Ids:
        return self._encode(prefix and self.tokenizer.prefix_space + prefix, True)

    def _encode(self, text: str, continuation: bool) -> Ids:
        return self.tokenizer.encode(text, continuation=continuation)


def within(snippets: Iterable[Snippet], budget: float, cost: Callable[[Snippet], int]) -> list[Snippet]:
    """Those that fit, in turn. The search ends at the second that does not."""
    taken, misses = [], 0
    for snippet in snippets:
        if (size := cost(snippet)) <= budget:
            taken.append(snippet)
            budget -= size
        elif (misses := misses + 1) > 1:
            break
    return taken


def line_comment(language: str) -> str:
    """The mark that makes a comment of the rest of a line; empty if the language has none."""
    mark, _, closer = comment("\0", language).partition("\0")
    return "" if closer else mark.strip()


def last_lines(text: str, count: int) -> str:
    """The last one may be empty."""
    return "\n".join(text.rsplit("\n", count)[-count:])
