"""What all editors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.syntax.languages.comments import comment_marks
from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS

Part = int | str
"""A control id, or text that is encoded on its own."""
_REMEMBERED_PARTS = 8192


class Window(NamedTuple):
    """What the prompt shows of the file."""

    prefix: str
    suffix: str


class Editor(ABC):
    """`room` is the most tokens that a prompt may have. Where it is scarce, an editor's own limits are lowered."""

    usual_room: ClassVar[int]
    """What it needs to keep all of its limits."""
    spaces_every_part: ClassVar[bool] = False
    """Whether every text gets SentencePiece's leading space, and not only the prefix."""
    cuts_sentinels: ClassVar[bool] = False

    def __init__(self, tokenizer: Tokenizer, layout: str = "") -> None:
        """Raises `RequestError` if it cannot prompt this model."""
        self.tokenizer = tokenizer
        self.layout = layout or tokenizer.preset.layout
        self.order = [it for role, names in LAYOUTS[self.layout].items() for it in (role, *names) if it != "middle"]
        """The sentinels' roles, with the prefix and the suffix among them."""
        self.start = join([tokenizer.roles["start"]] if "start" in tokenizer.roles else [])
        self._ids = partial(_ids, tokenizer, self.spaces_every_part)
        # The same snippets and lines come up for many holes.
        self.ids = lru_cache(_REMEMBERED_PARTS)(self._ids)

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

    def filled(self, prefix: Ids, suffix: Ids) -> list[Ids]:
        """The layout's sentinels, with the two between them."""
        sides = {"prefix": prefix, "suffix": suffix}
        return [sides[it] if it in sides else self.ids(self.tokenizer.roles[it]) for it in self.order]

    def framed(self, head: Iterable[Part], prefix: str, suffix: str) -> Ids:
        """A prompt that reaches the model as one text."""
        filled = self.filled(self.prefix_ids(prefix), self._ids(suffix))
        arrays: list[Any] = [self.start, *map(self.ids, head), *filled]
        # `np.concatenate` takes several times as long for so many short arrays.
        return np.frombuffer(b"".join(arrays), np.int32)

    def prefix_ids(self, prefix: str) -> Ids:
        return self._ids(prefix and self.tokenizer.prefix_space + prefix)


def _ids(tokenizer: Tokenizer, is_spaced: bool, part: Part) -> Ids:
    """No method: with the cache it would make a cycle, and workers seldom collect those."""
    return join([part]) if isinstance(part, int) else tokenizer.encode(part, continuation=not is_spaced)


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
    opener, closer = comment_marks(language)
    return "" if closer else opener


def last_lines(text: str, count: int) -> str:
    """The last one may be empty."""
    return "\n".join(text.rsplit("\n", count)[-count:])
