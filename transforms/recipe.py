"""The recipe: every setting that decides what a run writes, as one section for each stage."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self, get_type_hints

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import setting
from fimbeam.transforms.dataset.manifest import FROM_COMMITS, settings_of_test
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.filter.rules.settings import DecontaminateSettings, QualitySettings, SelectSettings
from fimbeam.transforms.mix.settings import MixSettings
from fimbeam.transforms.objectives import settings as objectives
from fimbeam.transforms.pack.settings import PackSettings
from fimbeam.transforms.read.settings import CommitReading, ReadSettings
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.user_steps.settings import StepSettings
from fimbeam.transforms.write.settings import OutputSettings


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """The run as a whole."""

    seed: Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)] = setting(0, "Every random choice follows from it.")
    skip: tuple[Literal["quality", "grammar", "dedup", "scrub", "all"], ...] = setting(
        (), "Stages to leave out: any of quality, grammar, dedup and scrub, or all."
    )
    fan_out: Annotated[int, msgspec.Meta(ge=2, le=4096)] = setting(
        128, "The most slices that a shuffle pass cuts a work file into. It changes no byte of the output."
    )
    cache: str = setting(
        "", "A folder on this machine that keeps what was learnt of each file, for the next build. It changes no byte."
    )

    def runs(self, stage: str) -> bool:
        return stage not in self.skip and "all" not in self.skip


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`Recipe()` is the default. Change it with `updated`, or read one with `from_file`."""

    run: RunSettings = field(default_factory=RunSettings)
    read: ReadSettings = field(default_factory=ReadSettings)
    select: SelectSettings = field(default_factory=SelectSettings)
    quality: QualitySettings = field(default_factory=QualitySettings)
    decontaminate: DecontaminateSettings = field(default_factory=DecontaminateSettings)
    scrub: ScrubSettings = field(default_factory=ScrubSettings)
    grammar: GrammarSettings = field(default_factory=GrammarSettings)
    dedup: DedupSettings = field(default_factory=DedupSettings)
    mix: MixSettings = field(default_factory=MixSettings)
    tokenizer: TokenizerSettings = field(default_factory=TokenizerSettings)
    examples: objectives.ExampleSettings = field(default_factory=objectives.ExampleSettings)
    fim: objectives.FimSettings = field(default_factory=objectives.FimSettings)
    completion: objectives.CompletionSettings = field(default_factory=objectives.CompletionSettings)
    next_edit: objectives.NextEditSettings = field(default_factory=objectives.NextEditSettings)
    repo: objectives.RepoSettings = field(default_factory=objectives.RepoSettings)
    glm: objectives.GlmSettings = field(default_factory=objectives.GlmSettings)
    span_corruption: objectives.SpanCorruptionSettings = field(default_factory=objectives.SpanCorruptionSettings)
    mlm: objectives.MlmSettings = field(default_factory=objectives.MlmSettings)
    pairs: objectives.PairSettings = field(default_factory=objectives.PairSettings)
    pack: PackSettings = field(default_factory=PackSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    steps: tuple[StepSettings, ...] = setting(
        (),
        "Your own code, which runs in this order after the cheap rules and before scrubbing. Each [[steps]] has "
        '`use`, such as "rules.py:confidential" or "package.module:Classifier", and may have `options`.',
    )

    @property
    def example_spec(self) -> objectives.ExampleSpec:
        sections = {key.name: getattr(self, key.name) for key in fields(objectives.ExampleSpec) if key.name != "seed"}
        return objectives.ExampleSpec(seed=self.run.seed, **sections)

    @property
    def uses_syntax(self) -> bool:
        return self.example_spec.uses_syntax

    @property
    def of_commits(self) -> bool:
        return self.examples.objective in FROM_COMMITS

    @property
    def reading(self) -> ReadSettings:
        return CommitReading(**vars(self.read)) if self.of_commits else self.read

    @property
    def for_test(self) -> Self | None:
        """The recipe of `test/`. None without a cut-off, and where the model learns neither holes nor changes."""
        objective = self.examples.objective
        can_be_tested = objective in ("completion", *FROM_COMMITS) or (objective == "fim" and self.fim.rate > 0)
        if not (self.read.cut_off and self.examples.test_count and self.output.row_formats and can_be_tested):
            return None
        return self.updated(settings_of_test(objective, self.output.formats))

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """The recipe in a TOML file. Keys that it leaves out have their defaults."""
        try:
            recipe = cls().updated(tomllib.loads(storage.read(fspath(path)).decode("utf-8-sig")))
            return replace(recipe, steps=tuple(step.beside(fspath(path)) for step in recipe.steps))
        except OSError as error:
            raise RequestError(f"Cannot read the recipe {path}: {error.strerror or error}.") from None
        except UnicodeDecodeError:
            raise RequestError(f"The recipe {path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise RequestError(f"The recipe {path} is not valid TOML: {error}.") from None
        except RequestError as error:
            raise RequestError(f"In the recipe {path}: {error}") from None

    def updated(self, settings: Mapping[str, Any]) -> Self:
        """A copy with these settings, given as `{"fim.rate": 0.9}` or as `{"fim": {"rate": 0.9}}`."""
        changes: dict[str, Any] = {}
        sections: dict[str, dict[str, Any]] = {}
        for name, value in _dotted(settings):
            section, dot, key = name.partition(".")
            if dot:
                sections.setdefault(section, {})[key] = _checked(name, value)
            else:
                changes[name] = _checked(name, value)
        changes |= {section: replace(getattr(self, section), **keys) for section, keys in sections.items()}
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting by section, and any steps, as JSON would give them back. `updated` takes it."""
        settings: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return {name: value for name, value in settings.items() if value}


def _keys(settings: type, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    hints = get_type_hints(settings, include_extras=True)
    for key in fields(settings):
        if "doc" in key.metadata:
            yield prefix + key.name, hints[key.name], key.metadata["doc"]
        else:
            yield from _keys(hints[key.name], f"{key.name}.")


KEY_TYPES = {name: kind for name, kind, _ in _keys(Recipe)}
KEY_DOCS = {name: doc for name, _, doc in _keys(Recipe)}


def _dotted(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if "." not in name and name not in KEY_TYPES and isinstance(value, Mapping):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _checked(name: str, value: Any) -> Any:
    if name not in KEY_TYPES:
        same_key = [known for known in KEY_TYPES if known.rpartition(".")[2] == name.rpartition(".")[2].lower()]
        likely = same_key or difflib.get_close_matches(name.lower(), KEY_TYPES, n=1)
        advice = f"Did you mean {likely[0]}?" if likely else "`fimbeam recipe` lists them all."
        raise RequestError(f"There is no setting {name}. {advice}")
    # TOML has dates without quotes.
    plain = fspath(value) if isinstance(value, PathLike) else value.isoformat() if isinstance(value, date) else value
    try:
        return msgspec.convert(plain, KEY_TYPES[name])
    except msgspec.ValidationError as error:
        raise RequestError(f"{name} cannot be {value!r}: {error}. {KEY_DOCS[name]}") from None
