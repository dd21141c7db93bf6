"""The recipe's sections on examples."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from msgspec import Meta

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Share, Weight, setting

SpanKind = Literal["char", "token", "line", "lines", "line_rest", "node", "siblings", "function"]


@dataclass(frozen=True, kw_only=True)
class ExampleSettings:
    """What the model is asked to predict."""

    objective: str = setting("fim", "fim, causal, glm, span-corruption, mlm or pairs.")
    sequence_length: Annotated[int, Meta(ge=16, le=1 << 24)] = setting(4096, "The most tokens in a row.")


@dataclass(frozen=True, kw_only=True)
class FimSettings:
    """Fill in the middle."""

    rate: Share = setting(0.5, "The share of the examples that are rearranged.")
    spm_rate: Share | Literal["preset"] = setting(
        "preset", 'The share of those that put the suffix first; "preset" is what the model family was trained with.'
    )
    spans: str | dict[str, Weight] = setting(
        {"node": 0.4, "siblings": 0.35, "function": 0.05, "char": 0.1, "line": 0.04, "lines": 0.03, "line_rest": 0.03},
        f"What the middle is: one kind, or weights by kind. The kinds: {', '.join(get_args(SpanKind))}.",
    )
    completion_mask: bool = setting(False, "Add a loss mask that, in a FIM example, covers the middle and its end.")

    def __post_init__(self) -> None:
        weights = self.span_weights
        if weights.keys() - set(get_args(SpanKind)) or not any(weights.values()):
            raise RequestError(f"fim.spans is {self.spans!r}. Choose one or more of {', '.join(get_args(SpanKind))}.")

    @property
    def span_weights(self) -> dict[str, float]:
        return {self.spans: 1} if isinstance(self.spans, str) else self.spans
