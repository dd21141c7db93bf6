"""How each model family spells its control tokens and lays out fill-in-the-middle. One entry adds a family."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.layouts import read_layout

FIM_ROLES = ("fim_prefix", "fim_suffix", "fim_middle")


@dataclass(frozen=True)
class Preset:
    name: str
    spellings: Mapping[str, str]
    """By role. A vocabulary belongs to the family only if it holds them all."""
    optional: Mapping[str, str]
    """Roles that are taken where the vocabulary has them."""
    spm_rate: float = 0.5
    """The share of the family's examples that put the suffix first."""
    spm_layout: str = "spm2"
    psm: bool = True
    """False where the family has no prefix-first layout at all."""
    joins_middle: bool = False
    """Where the middle follows the prefix directly, the two are encoded as one text."""
    repo_template: str = ""
    marks: tuple[str, ...] = ()
    """Tokens without a role that tell it from a family with the same spellings."""
    spaces_prefix: bool = False
    """Its prompts put SentencePiece's leading space before every prefix, wherever in its file that begins."""
    lacks_sentinels: bool = False
    """The family was trained without FIM, so its sentinels are added unasked."""
    stated: bool = False
    """Whether the recipe stated the layout, which is then the only one."""

    @property
    def layout(self) -> str:
        """The one in which the family is prompted."""
        return self.spm_layout if self.spm_rate == 1 else "psm"

    def stating(self, layout: str) -> "Preset":
        """With the value of `tokenizer.layout`, if it has one, in place of the family's own orders."""
        if not layout:
            return self
        name = read_layout(layout)[0]
        if name == "psm":
            return replace(self, stated=True, spm_rate=0, psm=True)
        return replace(self, stated=True, spm_rate=1, spm_layout=name)


def _fim(prefix: str, suffix: str, middle: str, **others: str) -> dict[str, str]:
    return dict(zip(FIM_ROLES, (prefix, suffix, middle), strict=True)) | others


_BIGCODE = _fim("<fim_prefix>", "<fim_suffix>", "<fim_middle>", end="<|endoftext|>")
_STARCODER = _BIGCODE | {"repo_name": "<reponame>", "file_name": "<filename>", "stars": "<gh_stars>"}
_BARS = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")

# The first that fits a vocabulary is detected, so a family comes before any whose tokens it includes.
PRESETS = {
    preset.name: preset
    for preset in [
        # With the suffix first, the middle goes on from the prefix, which such a model can do from the start.
        Preset(
            "smollm2",
            {},
            {role: _BIGCODE[role] for role in FIM_ROLES},
            spm_rate=1,
            marks=("<|im_start|>", "<repo_name>", "<reponame>", "<empty_output>"),
            lacks_sentinels=True,
        ),
        Preset(
            "starcoder2",
            _BIGCODE | {"repo_name": "<repo_name>", "file_sep": "<file_sep>"},
            {"pad": "<fim_pad>"},
            repo_template="starcoder2",
        ),
        Preset(
            "mellum",
            _STARCODER,
            {"pad": "<fim_pad>"},
            spm_rate=1,
            spm_layout="spm1",
            repo_template="mellum",
            marks=("<system>", "<think>"),
        ),
        Preset("starcoder", _STARCODER, {"pad": "<fim_pad>"}, repo_template="starcoder"),
        Preset("granite", _STARCODER, {"pad": "<fim_pad>"}, repo_template="starcoder"),
        Preset("stablecode", _BIGCODE, {"pad": "<fim_pad>"}),
        Preset(
            "granite-3.3",
            _BIGCODE | {"end": "<|end_of_text|>"},
            {"pad": "<fim_pad>", "repo_name": "<reponame>", "file_name": "<filename>", "stars": "<gh_stars>"},
            spm_rate=0,
            repo_template="deepseek",
        ),
        Preset(
            "santacoder",
            _fim("<fim-prefix>", "<fim-suffix>", "<fim-middle>", end="<|endoftext|>"),
            {"pad": "<fim-pad>"},
        ),
        Preset(
            "codellama",
            _fim("▁<PRE>", "▁<SUF>", "▁<MID>", start="<s>", end="</s>", fim_end="▁<EOT>"),
            {"unknown": "<unk>"},
            joins_middle=True,
            spaces_prefix=True,
        ),
        Preset(
            "deepseek",
            _fim(
                "<｜fim▁begin｜>",
                "<｜fim▁hole｜>",
                "<｜fim▁end｜>",
                start="<｜begin▁of▁sentence｜>",
                end="<｜end▁of▁sentence｜>",
            ),
            {},
            spm_rate=0,
            repo_template="deepseek",
        ),
        Preset(
            "codegemma",
            _fim(*_BARS, start="<bos>", end="<eos>", fim_end="<|file_separator|>", file_sep="<|file_separator|>"),
            {"pad": "<pad>"},
            repo_template="codegemma",
        ),
        Preset(
            "qwen",
            _fim(*_BARS, end="<|endoftext|>"),
            {"pad": "<|fim_pad|>", "repo_name": "<|repo_name|>", "file_sep": "<|file_sep|>"},
            spm_rate=0,
            repo_template="qwen",
        ),
        Preset(
            "granite-4",
            _fim(*_BARS, end="<|end_of_text|>"),
            {"pad": "<|fim_pad|>"},
            spm_rate=0,
            repo_template="deepseek",
        ),
        Preset(
            "codestral",
            {"fim_prefix": "[PREFIX]", "fim_suffix": "[SUFFIX]", "start": "<s>", "end": "</s>"},
            {"fim_middle": "[MIDDLE]", "unknown": "<unk>"},
            spm_rate=1,
            spm_layout="codestral",
            psm=False,
            joins_middle=True,
            spaces_prefix=True,
        ),
        Preset(
            "seed-coder",
            _fim(
                "<[fim-prefix]>",
                "<[fim-suffix]>",
                "<[fim-middle]>",
                start="<[begin▁of▁sentence]>",
                end="<[end▁of▁sentence]>",
            ),
            {"pad": "<[PAD▁TOKEN]>"},
            spm_rate=1,
            spm_layout="spm1",
        ),
        Preset(
            "glm-4.5",
            _fim("<|code_prefix|>", "<|code_suffix|>", "<|code_middle|>", end="<|endoftext|>"),
            {},
            spm_rate=0,
            repo_template="deepseek",
        ),
        Preset(
            "falcon-h1-tiny",
            _fim("<|prefix|>", "<|suffix|>", "<|middle|>"),
            {},
            spm_rate=0,
            repo_template="deepseek",
        ),
    ]
}

GENERIC = Preset("generic", {}, {})
"""For a vocabulary of no known family: half prefix-first and half suffix-first, as in the FIM paper."""


def detect(vocabulary: Container[str]) -> Preset:
    fits = (it for it in PRESETS.values() if all(token in vocabulary for token in (*it.spellings.values(), *it.marks)))
    return next(fits, GENERIC)


def named_preset(name: str) -> Preset:
    if name != GENERIC.name and name not in PRESETS:
        raise RequestError(f"tokenizer.preset is {name!r}. Choose one of {', '.join(PRESETS)} or {GENERIC.name}.")
    return PRESETS.get(name, GENERIC)
