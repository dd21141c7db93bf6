"""The recipe's sections on examples."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import Positive, Share, Weight, setting

# Named, not imported, since the recipe needs only the names. A module and a line here add an objective.
OBJECTIVES = {
    "fim": "fim:Fim",
    "completion": "completion.objective:Completion",
    "causal": "causal:Causal",
    "next-edit": "next_edit.objective:NextEdit",
    "commit": "commit:CommitFormat",
    "glm": "glm:Glm",
    "span-corruption": "span_corruption:SpanCorruption",
    "mlm": "mlm:Mlm",
    "pairs": "pairs:Pairs",
}
OVER_REPOS = dict.fromkeys(("fim", "causal"), "repos.objective:RepoFim")
SpanKind = Literal["char", "token", "line", "lines", "line_rest", "node", "siblings", "function"]
_SYNTAX_SPANS = ("node", "siblings", "function")


def _weights(given: str | dict[Any, float]) -> dict[str, float]:
    return {given: 1} if isinstance(given, str) else given


@dataclass(frozen=True, kw_only=True)
class ExampleSettings:
    """What the model is asked to predict."""

    objective: str = setting("fim", f"One of {', '.join(OBJECTIVES)}.")
    sequence_length: Annotated[int, Meta(ge=16, le=1 << 24)] = setting(4096, "The most tokens in a row.")
    count: Annotated[int, Meta(ge=0, le=10**12)] = setting(
        0, "How many training examples completion, next-edit or commit draws. 0 is as many as suit the input."
    )
    test_count: Annotated[int, Meta(ge=0, le=10_000)] = setting(
        1000, "With read.cut_off, the most examples in test/. 0 makes no test."
    )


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
    def uses_syntax(self) -> bool:
        return bool(self.rate) and any(map(self.span_weights.get, _SYNTAX_SPANS))

    @property
    def span_weights(self) -> dict[str, float]:
        return _weights(self.spans)


HoleKind = Literal["line", "statement", "arguments", "block", "empty"]
Cursor = Literal["indent", "dot", "bracket", "equals", "comma", "keyword", "name"]


@dataclass(frozen=True, kw_only=True)
class CompletionSettings:
    """The completion objective: what an editor asks for."""

    editor: Literal["plain", "llama.cpp", "continue", "tabby"] = setting(
        "plain", "Whose prompt to imitate: llama.cpp, continue, tabby, or plain, the model's own published form."
    )
    kinds: HoleKind | dict[HoleKind, Weight] = setting(
        {"line": 0.52, "statement": 0.15, "arguments": 0.15, "block": 0.12, "empty": 0.06},
        f"Where a hole ends: one kind, or weights by kind. The kinds: {', '.join(get_args(HoleKind))}.",
    )
    cursors: Cursor | dict[Cursor, Weight] = setting(
        {"indent": 0.25, "dot": 0.18, "bracket": 0.08, "equals": 0.13, "comma": 0.07, "keyword": 0.1, "name": 0.19},
        f"Where a hole starts: one place, or weights by place. The places: {', '.join(get_args(Cursor))}.",
    )
    middle_tokens: Positive = setting(128, "The most tokens in a middle. It never takes over half of a row.")
    untyped_rate: Share = setting(0.5, "The share of the holes after which the rest of the block is not written yet.")
    context_rate: Share = setting(0.95, "The share of the examples that are given snippets from other files.")

    def __post_init__(self) -> None:
        for key, weights in (("kinds", self.kind_weights), ("cursors", self.cursor_weights)):
            if not any(weights.values()):
                raise RequestError(f"completion.{key} needs an entry with a weight above 0.")

    @property
    def kind_weights(self) -> dict[str, float]:
        return _weights(self.kinds)

    @property
    def cursor_weights(self) -> dict[str, float]:
        return _weights(self.cursors)


@dataclass(frozen=True, kw_only=True)
class NextEditSettings:
    """The next-edit objective: what a person does next, given what they have just done."""

    template: Literal["zeta2", "zeta1", "sweep"] = setting("zeta2", "Whose prompt to imitate: zeta2, zeta1 or sweep.")
    prompt: str = setting("", "Your own prompt in place of the template's, with fields such as {history} and {before}.")
    edit: str = setting("", "Your own form of one edit in the history, with {path} and {hunk}, or {old} and {new}.")
    answer: str = setting("", "Your own form of the answer, around {after}.")
    stops: Literal["predictable", "uniform"] = setting(
        "predictable", "Where a commit is stopped: before edits that follow from the history, or at any changed line."
    )


MaskRate = Annotated[float, Meta(gt=0, le=0.5)]
GlmMode = Literal["blanks", "lines", "generation"]


@dataclass(frozen=True, kw_only=True)
class GlmSettings:
    """The glm objective: blank infilling."""

    modes: GlmMode | dict[GlmMode, Weight] = setting(
        {"blanks": 0.5, "lines": 0.3, "generation": 0.2},
        "What is masked: short blanks, whole lines, or one long span for generation. One mode, or weights by mode.",
    )
    rate: MaskRate = setting(0.15, "The share of the tokens that blanks or lines cover.")
    least_generated: Share = setting(0.25, "The least share of an example that a generation span covers.")
    tail_rate: Share = setting(0.5, "The share of the generation spans that are the example's tail.")

    def __post_init__(self) -> None:
        if not any(self.mode_weights.values()):
            raise RequestError("glm.modes needs a mode with a weight above 0.")

    @property
    def mode_weights(self) -> dict[str, float]:
        return _weights(self.modes)


@dataclass(frozen=True, kw_only=True)
class SpanCorruptionSettings:
    """The span-corruption objective, as in T5."""

    rate: MaskRate = setting(0.15, "The share of the tokens that are masked.")
    mean_span: Annotated[float, Meta(ge=1, le=1000)] = setting(3.0, "The mean tokens in a masked span.")
    sentinel_order: Literal["numbered", "ascending", "descending"] = setting(
        "numbered", "From <extra_id_0> on, or by id: ascending as in Megatron, descending as in T5."
    )


@dataclass(frozen=True, kw_only=True)
class MlmSettings:
    """The mlm objective: BERT's whole-word masking."""

    rate: MaskRate = setting(0.15, "The share of the tokens that have a label.")


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    """The pairs objective: a description in, code out. A pair over either limit is rejected."""

    source_length: Annotated[int, Meta(ge=3)] = setting(256, "The most tokens of a framed description.")
    target_length: Annotated[int, Meta(ge=3)] = setting(2048, "The most tokens of framed code.")


@dataclass(frozen=True, kw_only=True)
class RepoSettings:
    """Several files of a repository in one example, for the fim and causal objectives."""

    mode: Literal["file", "repository", "cross_file"] = setting(
        "file",
        "file keeps files apart, repository lays a repo's files out together, "
        "and cross_file puts before each file those that it imports.",
    )
    order: Literal["dependencies", "path", "random"] = setting(
        "dependencies", "The order of a repo's files. With dependencies, a file follows what it imports."
    )
    template: Literal["preset", "starcoder2", "qwen", "deepseek", "codegemma", "mellum", "starcoder"] = setting(
        "preset",
        'starcoder2, qwen, deepseek, codegemma, mellum or starcoder; "preset" is the tokenizer\'s own, or starcoder2.',
    )
    metadata_rate: Share | Literal["preset"] = setting(
        "preset", 'The share of the examples that name the repo and paths; "preset" is the template\'s published one.'
    )
    fim_share: Share | Literal["preset"] = setting(
        "preset",
        'The share of the examples that fim.rate applies to; "preset" is 1, or 0.5 for starcoder2 repositories.',
    )

    @property
    def reads_imports(self) -> bool:
        return self.mode == "cross_file" or self.order == "dependencies"


@dataclass(frozen=True, kw_only=True)
class ExampleSpec:
    """All that decides the examples of a text, beside the tokenizer: the seed, and these sections of the recipe."""

    seed: int
    examples: ExampleSettings
    fim: FimSettings
    repo: RepoSettings
    glm: GlmSettings
    span_corruption: SpanCorruptionSettings
    mlm: MlmSettings
    pairs: PairSettings
    completion: CompletionSettings
    next_edit: NextEditSettings

    @property
    def uses_syntax(self) -> bool:
        """Whether examples are made from outlines, which add a quarter to a parse."""
        objective = self.examples.objective
        return objective in ("pairs", "completion") or (objective == "fim" and self.fim.uses_syntax)
