"""Finds the control tokens that a vocabulary has under other spellings. A twin added beside one would be untrained."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping

from fimbeam.transforms.tokenizers.layouts import LAYOUTS, template_of

# The short forms count in capitals only, since <pre> is HTML.
_SIGNS = {
    "fim_prefix": "prefix|fim.?(pre|begin|start)|(?-i:PRE)(?![a-z])",
    "fim_suffix": "suffix|fim.?(suf|hole)|(?-i:SUF)(?![a-z])",
    "fim_middle": "middle|fim.?(mid|end)|(?-i:MID)(?![a-z])",
}
_BRACKETED = re.compile(r"▁?[<\[]\S+[>\]]")
_END = re.compile(r"(?i)[<\[]\W*(eos|eod|end.?of.?(text|sentence|sequence|document))\W*[>\]]")


def end_token(tokens: Iterable[str]) -> str:
    """The first that is spelt as the end of a document is, if any."""
    return next(filter(_END.fullmatch, tokens), "")


def twin_advice(vocabulary: Mapping[str, int], lacking: Collection[str], layout: str) -> str:
    """Names the tokens that seem to fill these roles, and the setting that uses them. Empty if there are none."""
    found = _lookalikes(vocabulary) if not _SIGNS.keys().isdisjoint(lacking) else {}
    if found.keys().isdisjoint(lacking):
        return ""
    if found.keys() >= LAYOUTS[layout].keys():
        setting = f"--set {shlex.quote(f'tokenizer.layout={template_of(layout, found)}')}, in the model's own order"
    else:
        setting = " ".join(f"--set {shlex.quote(f'tokenizer.roles.{role}={token}')}" for role, token in found.items())
    return (
        f"The vocabulary seems to have FIM sentinels already: {' '.join(found.values())}. "
        f"The model may know these, and has never seen added ones. To use them, pass {setting}."
    )


def twin_warnings(vocabulary: Mapping[str, int], roles: Mapping[str, str], layout: str) -> tuple[str, ...]:
    """What to say when a vocabulary is given these roles."""
    added = {role: token for role, token in roles.items() if role in _SIGNS and token not in vocabulary}
    advice = twin_advice(vocabulary, added, layout)
    return (f"--add-sentinels added {' '.join(added.values())}. {advice}",) if advice else ()


def _lookalikes(vocabulary: Mapping[str, int]) -> dict[str, str]:
    bracketed = sorted(filter(_BRACKETED.fullmatch, vocabulary), key=vocabulary.__getitem__)
    found = {role: next(filter(re.compile(sign, re.I).search, bracketed), "") for role, sign in _SIGNS.items()}
    return {role: token for role, token in found.items() if token}
