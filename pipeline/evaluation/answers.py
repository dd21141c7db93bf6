"""What a model said, and the interface of all that can be scored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from fimbeam.pipeline.evaluation.holes import Hole

Form = Literal["ids", "text", "prefix"]
"""What a model gets: the data set's ids, the same prompt in its own tokens, or only the code before the cursor."""
LeftOut = Literal["too_long", "not_text"]
"""Why a hole has no answer: it outgrew the model's context, or the server could not pass on what the model wrote."""


class Answer(Struct, frozen=True, omit_defaults=True):
    """A line of a predictions file."""

    id: str
    completion: str | None
    """None only where the hole is left out."""
    stopped: bool | None = None
    """Whether the model ended it, and not the token limit. None where that is not known."""
    left_out: LeftOut | None = None
    prefix_only: bool = False


class Model(Protocol):
    """Making one checks all that is quick to check."""

    name: str
    label: str
    """Begins the name of its predictions file."""
    form: Form
    notes: list[str]

    def identity(self) -> str:
        """Changes whenever its answers might."""

    def answers(self, holes: Sequence[Hole]) -> Iterator[Answer]:
        """Each as soon as it is known."""


def left_out(hole: Hole, reason: LeftOut) -> Answer:
    return Answer(hole.id, None, left_out=reason)


def stop_strings(hole: Hole, controls: Iterable[str]) -> list[str]:
    """The spellings that end an answer. One that the middle itself spells is only text here."""
    spellings = (spelling.removeprefix("▁") for spelling in controls)
    return [spelling for spelling in spellings if spelling not in hole.middle]


def ended(answer: Answer, hole: Hole, controls: Iterable[str]) -> Answer:
    """Without its first control token and all that follows. Servers and files give those as text."""
    text = answer.completion or ""
    if not (found := [spelling for spelling in stop_strings(hole, controls) if spelling in text]):
        return answer
    return replace(answer, completion=re.split("|".join(map(re.escape, found)), text)[0], stopped=True)
