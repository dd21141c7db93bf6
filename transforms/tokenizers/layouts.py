"""The orders of fill-in-the-middle, and the templates in which a recipe can state one."""

import re
from collections.abc import Container, Mapping

from fimbeam.transforms.core.errors import RequestError

# Each sentinel's role, with the parts that follow it. The middle always comes last.
LAYOUTS: dict[str, dict[str, tuple[str, ...]]] = {
    "psm": {"fim_prefix": ("prefix",), "fim_suffix": ("suffix",), "fim_middle": ("middle",)},
    "spm2": {"fim_prefix": (), "fim_suffix": ("suffix",), "fim_middle": ("prefix", "middle")},
    "spm1": {"fim_suffix": ("suffix",), "fim_prefix": ("prefix",), "fim_middle": ("middle",)},
    "codestral": {"fim_suffix": ("suffix",), "fim_prefix": ("prefix", "middle")},
}

_PLACEHOLDER = re.compile(r"\{+ *(prefix|suffix) *\}+")
"""Tabby writes one pair of braces, and Continue three."""
_TWO_TOKENS = re.compile(r"(?<=[>\]])(?=[ ▁]?[<\[])")
_ONE_TOKEN = re.compile(r"▁?<[^\s<>]+>|▁?\[[^\s\[\]]+\]|[^\s<>\[\]{}]+")
_EXAMPLES = {"fim_prefix": "<PRE>", "fim_suffix": "<SUF>", "fim_middle": "<MID>"}


def template_of(layout: str, spellings: Mapping[str, str]) -> str:
    """The layout's prompt, as a recipe would state it."""
    return "".join(
        spellings[role] + "".join(f"{{{part}}}" for part in parts if part != "middle")
        for role, parts in LAYOUTS[layout].items()
    )


def read_layout(stated: str) -> tuple[str, dict[str, str]]:
    """The layout that a name or a template stands for, and the template's text for each role."""
    if stated in LAYOUTS:
        return stated, {}
    runs = _PLACEHOLDER.split(stated)
    texts = [list(filter(None, _TWO_TOKENS.split(run))) for run in runs[::2]]
    shape = "".join("*" * len(run) + f"{{{part}}}" for run, part in zip(texts, [*runs[1::2], ""], strict=True))
    for name, roles in LAYOUTS.items():
        if shape == template_of(name, dict.fromkeys(roles, "*")) + "{}":
            return name, dict(zip(roles, (text for run in texts for text in run), strict=True))
    known = ", ".join(f"{name} is {template_of(name, _EXAMPLES)}" for name in LAYOUTS)
    raise RequestError(
        f"tokenizer.layout is {stated!r}, which is none of the four orders: {known}. "
        "Give one of those names, or such a template with the model's own sentinels and nothing else."
    )


def stated_sentinels(stated: str, vocabulary: Container[str]) -> dict[str, str]:
    """By role, the tokens that a template spells. The vocabulary may yet lack them."""
    texts = read_layout(stated)[1] if stated else {}
    sentinels = {role: _token(text, vocabulary) for role, text in texts.items()}
    if len(set(sentinels.values())) < len(sentinels):
        raise RequestError(f"tokenizer.layout is {stated!r}, which has one token twice. Each sentinel needs its own.")
    return sentinels


def check_unframed(stated: str, roles: Mapping[str, str]) -> None:
    """A template that begins with the start token can look like one of another order."""
    sentinels = {roles[role] for role in read_layout(stated)[1]} if stated else set()
    for role in ("start", "end"):
        if roles.get(role) in sentinels:
            raise RequestError(f"Take {roles[role]} out of tokenizer.layout: fimbeam adds the {role} token itself.")


def _token(text: str, vocabulary: Container[str]) -> str:
    # Code Llama's sentinels begin with SentencePiece's space, so its template reads "<PRE> {prefix} <SUF>...".
    if text not in vocabulary and (spaced := "▁" + text.strip(" ")) in vocabulary:
        return spaced
    if not _ONE_TOKEN.fullmatch(text):
        raise RequestError(
            f"In tokenizer.layout, {text!r} is not a single token. "
            "Only sentinels may stand around {prefix} and {suffix}, with no spaces or other text."
        )
    return text
