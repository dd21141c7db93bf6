"""The interface of every objective, and how the one that a recipe names is found."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import ClassVar, NamedTuple

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.rows import Column
from fimbeam.transforms.objectives.settings import OBJECTIVES, OVER_REPOS, ExampleSpec
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.tokenizers.base import Tokenizer


class Malformed(ValueError):
    """An example does not have the structure that its objective and layout promise."""


class Segment(NamedTuple):
    """A stretch of an example, for people to read."""

    kind: str
    """`control`, `text`, `prefix`, `middle`, `suffix`, `context`, `cursor`, `heading`, `removed` or `added`."""
    text: str


class Objective(ABC):
    packs: ClassVar[bool] = True
    """Whether a trainer can keep its examples apart in one row. If not, each has its own row by default."""
    loses: ClassVar[str] = ""
    """What of a used file is in no example; empty if all of it is."""
    has_middles: ClassVar[bool] = True
    """False where `middle_starts` and `middle_ends` are always 0."""
    samples: ClassVar[bool] = False
    """Whether it draws `examples.count` examples from the whole input, so that a file may be in none."""
    has_text_form: ClassVar[bool] = False
    """Whether its examples can be written as JSON Lines."""
    own_columns: ClassVar[tuple[Column, ...]] = ()
    spellings: ClassVar[Mapping[str, str]] = {"end": "<|endoftext|>"}
    """What `columns` and `needs` give, where that depends on neither the recipe nor the tokenizer."""

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        """Raises `RequestError` if the tokenizer or the recipe does not suit."""
        self.tokenizer = tokenizer
        self.spec = spec
        self.limit = spec.examples.sequence_length

    @classmethod
    def columns(cls, spec: ExampleSpec) -> tuple[Column, ...]:
        """Those that it adds to a row."""
        return cls.own_columns

    @classmethod  # noqa: B027
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        """Raises `RequestError`, before there is a tokenizer, if it makes no sense for the family."""

    @classmethod
    def needs(cls, spec: ExampleSpec, tokenizer: Tokenizer) -> Mapping[str, str]:
        """The roles that it needs of this tokenizer, each with how to spell it if it must be added."""
        return cls.spellings

    def warnings(self) -> Iterable[str]:
        """About settings that it cannot follow as they stand."""
        return ()

    @abstractmethod
    def examples(self, text: Text) -> Iterator[Example]:
        """Raises `Rejection` if the document cannot be used."""

    @abstractmethod
    def restore(self, example: Example) -> list[Ids]:
        """For each piece, the ids of its text in their first order. Raises `Malformed`."""

    def texts(self, example: Example) -> list[str]:
        """For each piece, its text."""
        restored = zip(example.pieces, self.restore(example), strict=True)
        return [self.tokenizer.decode(ids.tolist(), continuation=piece.byte_start > 0) for piece, ids in restored]

    def check_columns(self, example: Example) -> None:
        """Raises `Malformed` if a column does not fit the ids or the recipe. `restore` has taken the example."""
        for piece in example.pieces:
            if self.layouts and piece.span_kind not in self.layouts.get(piece.layout, ()):
                raise Malformed(f"the recipe gives no layout {piece.layout!r} with a span of kind {piece.span_kind!r}")
            if piece.middle_end and not self.has_middles:
                raise Malformed("it states a middle, and its objective has none")
        if self.exact:
            for piece, text in zip(example.pieces, self.texts(example), strict=True):
                if (found := len(text.encode())) != (stated := piece.byte_end - piece.byte_start):
                    raise Malformed(f"its ids spell {found:,} bytes, and its range has {stated:,}")

    def sides(self, example: Example) -> dict[str, Ids]:
        """The ids behind each text of its line of JSON."""
        return {"text": example.input_ids}

    def masked_tokens(self, example: Example) -> int | None:
        """Only for an objective that masks: how many tokens of the text are hidden."""
        return None

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        """Those that it gives its pieces under this recipe, each with its kinds of span. Empty if it does not say."""
        return {}

    @property
    def exact(self) -> bool:
        """Whether a piece's ids spell exactly the bytes of its range."""
        return self.tokenizer.cuts_text and not (self.loses or self.tokenizer.loses)

    def segments(self, example: Example) -> list[Segment]:
        """The input as it stands, as text."""
        return self.spell(example.input_ids)

    def spell(self, ids: Ids, kind: str = "text") -> list[Segment]:
        # A tree's code can only be printed with the tokens that close its nodes.
        controls = {index for role, index in self.tokenizer.roles.items() if role != "reduce"}
        return [
            Segment("control", "".join(self.tokenizer.to_tokens(run)))
            if is_control
            else Segment(kind, self.tokenizer.decode(list(run), continuation=True))
            for is_control, run in groupby(ids.tolist(), controls.__contains__)
        ]


def objective_class(spec: ExampleSpec) -> type[Objective]:
    name, known = spec.examples.objective, OBJECTIVES if spec.repo.mode == "file" else OVER_REPOS
    if name not in OBJECTIVES:
        raise RequestError(f"There is no objective {name!r}. Choose one of {', '.join(OBJECTIVES)}.")
    if name not in known:
        raise RequestError(
            f"The {name} objective takes one file at a time. Leave repo.mode unset, or use {' or '.join(known)}."
        )
    found: type[Objective] = pkgutil.resolve_name(f"{__package__}.{known[name]}")
    return found
