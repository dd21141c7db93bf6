"""The interface of the objectives that learn from commits."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import ClassVar, NamedTuple

from fimbeam.transforms.core.change import Change, Hunk
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Example, Ids, Piece
from fimbeam.transforms.objectives.base import Segment
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.prompted import check_line_ends
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.staging.changes import Draft
from fimbeam.transforms.syntax.diffs import lines_of, text_of
from fimbeam.transforms.tokenizers.base import Tokenizer

_SIGNS = {"-": "removed", "+": "added", "@": "context"}


class Rewrite(NamedTuple):
    """An example as a task: given the prompt, turn one text into the other."""

    prompt: Ids
    before: str
    after: str
    answer: str
    """The text after, as the model should write it."""


class FromCommits(Causal):
    samples = True
    has_middles = False
    uses_every_change: ClassVar[bool] = False
    """Whether each change is one example, and is rejected if it cannot be."""
    usual_commits: ClassVar[int] = 0
    """How many are read where no number of examples is asked for. 0 is all."""

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        check_line_ends(tokenizer)

    @classmethod
    def check(cls, spec: ExampleSpec, family: type[Tokenizer]) -> None:
        if not family.cuts_text:
            raise RequestError(f"A change is no whole file, and the {family.family} family encodes whole files only.")

    @classmethod
    @abstractmethod
    def drafts(cls, commit: list[Change], spec: ExampleSpec) -> list[list[Draft]]:
        """Those that each of the commit's changes offers."""

    @classmethod
    def quotas(cls, offered: Mapping[str, int], asked: int, fills_up: bool) -> dict[str, int]:
        """How many of each group's drafts make up the number asked for. With `fills_up`, poor ones will do."""
        return {group: min(count, asked) for group, count in offered.items()}

    @abstractmethod
    def example(self, record: bytes, piece: Piece) -> Example:
        """From a draft. Raises `Rejection`."""

    def check_draft(self, record: bytes) -> None:
        """Raises what `example` would, and may be quicker."""
        self.example(record, Piece("", 0, 0, 0))

    @abstractmethod
    def rewrite(self, example: Example) -> Rewrite: ...

    def rewritten(self, answer: str) -> str:
        """The code in a model's answer."""
        return answer

    def examples(self, text: Text) -> Iterator[Example]:
        """Those of a commit that adds the file."""
        document = text.document
        hunks = [Hunk(0, [], lines_of(document.text))]
        change = Change(document.repo, document.path, document.text, description="Add it", commit=text.id, hunks=hunks)
        [drafts] = self.drafts([change], self.spec)
        for number, draft in enumerate(drafts):
            with suppress(Rejection):
                yield self.example(draft.record, text.piece(0, text.length, number))


def coloured(diff: str) -> list[Segment]:
    """A segment for each run of lines with one sign."""
    runs = groupby(lines_of(diff), lambda line: _SIGNS.get(line[:1], "text"))
    return [Segment(kind, text_of(list(lines))) for kind, lines in runs]
